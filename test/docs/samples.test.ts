import assert from 'node:assert/strict';
import { before, test } from 'node:test';
import { readPage } from './pages.ts';
import { replaySamples, SAMPLE_PAGES } from './samples.ts';

/** Without what differs from run to run: clock times, ages, commit ids, and where a line is folded. */
const steady = (text: string) =>
  text
    .replace(/\b\d\d:\d\d\b/g, 'TIME')
    .replace(/\b\d+[sm]\b/g, 'AGE')
    .replace(/(?<![\w-])([0-9a-f]{7}|[0-9a-f]{12})(?![\w-])/g, 'COMMIT')
    .split(/\s+/);

let replayed: Record<string, string>;
before(async () => {
  replayed = await replaySamples();
});

for (const page of SAMPLE_PAGES) {
  test(`${page} shows what its commands print; else run \`npm run docs\``, () => {
    assert.match(replayed[page], /```console/);
    assert.deepEqual(steady(readPage(page)), steady(replayed[page]));
  });
}
