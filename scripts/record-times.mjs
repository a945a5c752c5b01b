// A reporter for `npm test -- --record-times`: how many seconds each test file took, for scripts/quick-tests.ts.
import { readFileSync, writeFileSync, existsSync } from 'node:fs';
import { relative } from 'node:path';

const TIMES = 'test/times.json';

/** @param {AsyncIterable<import('node:test/reporters').TestEvent>} events */
// oxlint-disable-next-line import/no-default-export -- Node loads a reporter by its default export.
export default async function* recordTimes(events) {
  const times = JSON.parse(readFileSync(TIMES, 'utf8'));
  for await (const { type, data } of events) {
    if (type === 'test:complete' && data.name === data.file)
      times[relative('.', data.name)] = Math.round(data.details.duration_ms / 100) / 10;
  }
  const files = Object.keys(times).filter(existsSync).sort();
  writeFileSync(TIMES, `${JSON.stringify(times, files, 2)}\n`);
  yield `Wrote ${TIMES}.\n`;
}
