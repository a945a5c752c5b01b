/** These commands each have a bundle of their own, which starts 40 ms sooner than the 70 shared pieces would. */
export const BUNDLED_ALONE = ['sessions', 'why', 'mv'];
