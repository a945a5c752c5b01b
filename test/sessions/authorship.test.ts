// Random histories of real code, in which the author of every line is known.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { editsBehind } from '../../lib/sessions/authorship/authors.ts';
import { editsIn } from '../../lib/sessions/authorship/hunks.ts';
import { fileVersion } from '../../lib/sessions/authorship/placement.ts';
import { seeded } from '../support/property.ts';
import { toolPackage } from '../support/tools.ts';

const SOURCE = toolPackage('@mariozechner/pi-coding-agent/dist/core/session-manager.js');
const code = fs.readFileSync(SOURCE, 'utf8').split('\n');
const START = 80;

const changes = fc.array(
  fc.record({
    byHand: fc.boolean(),
    at: fc.noBias(fc.nat(1000)),
    remove: fc.nat(3),
    add: fc.integer({ min: 1, max: 12 }),
  }),
  { minLength: 8, maxLength: 8 },
);

test('in random histories, hardly a line gets the wrong edit, and most get the right one', (t) => {
  const tally = { right: 0, missed: 0, wrong: 0, byHand: 0 };
  for (const [steps, offset] of fc.sample(
    fc.tuple(changes, fc.noBias(fc.nat(code.length - 200))),
    seeded(40),
  )) {
    const supply = code.slice(offset);
    const file = supply.splice(0, START).map((text) => ({ text, author: undefined as number | undefined }));
    const events = steps.flatMap(({ byHand, at: anywhere, remove, add }, timeMs) => {
      const at = anywhere % file.length;
      const added = supply.splice(0, add).map((text) => ({ text, author: byHand ? undefined : timeMs }));
      const removed = file.splice(at, remove, ...added);
      const signed = (sign: string, lines: typeof file) => lines.map(({ text }) => sign + text);
      const hunk = [
        ...signed(' ', file.slice(Math.max(0, at - 3), at)),
        ...signed('-', removed),
        ...signed('+', added),
        ...signed(' ', file.slice(at + add, at + add + 3)),
      ];
      return byHand ? [] : [{ kind: 'patch' as const, hunks: [hunk], path: '/a.js', timeMs }];
    });
    const session = { agent: 'claude', id: 'a', transcript: '', cwd: '/', modifiedMs: 0 };
    const edits = editsIn(events).map((edit) => ({ ...edit, session, maker: session }));
    const version = fileVersion(`${file.map(({ text }) => text).join('\n')}\n`);
    for (const [line, { author }] of file.entries()) {
      const [found] = editsBehind(
        edits,
        { version, lines: [line], removed: [], committedSince: () => undefined },
        { authoredMs: Infinity, committedMs: Infinity, isLinked: () => false, isHere: () => true },
      );
      if (found) tally[found.timeMs === author ? 'right' : 'wrong']++;
      else tally[author === undefined ? 'byHand' : 'missed']++;
    }
  }
  t.diagnostic(JSON.stringify(tally));
  assert.ok(tally.wrong < 0.01 * tally.right && tally.missed < 0.05 * tally.right, JSON.stringify(tally));
});
