import assert from 'node:assert/strict';

/** One test for each accident, and one for each harmless command that looks like one. */
export async function checkCommands(
  t,
  judge,
  decision: 'ask' | 'deny',
  accidents: string[],
  harmless: string[],
) {
  const outcome = decision === 'ask' ? 'is put to the user' : 'is refused';
  for (const line of accidents)
    await t.test(`this ${outcome}: ${line}`, async () =>
      assert.equal((await judge(line))?.decision, decision),
    );
  for (const line of harmless)
    await t.test(`this passes: ${line}`, async () => assert.equal(await judge(line), undefined));
}
