/** Settings for fast-check: the same few runs in CI, and many more with TEST_LONG. TEST_SEED picks other ones. */
export const seeded = (runs: number) => ({
  seed: Number(process.env.TEST_SEED ?? 1),
  numRuns: process.env.TEST_LONG ? runs * 20 : runs,
});
