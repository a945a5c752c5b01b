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

interface Line {
  text: string;
  /** The time of the edit that wrote it. Undefined for a person's. */
  author: number | undefined;
  /** The edits that wrote the same text in the same place before. The file cannot tell those histories apart. */
  twins?: (number | undefined)[];
}

function noteTwins(added: Line[], earlier: Line[]) {
  for (const [index, line] of added.entries()) {
    const { text, author, twins = [] } = earlier[index] ?? {};
    if (text !== line.text) return;
    line.twins = [...(line.twins ?? []), author, ...twins];
  }
}

function tallyFor(seed: number) {
  const tally = { right: 0, missed: 0, wrong: 0, retyped: 0, byHand: 0 };
  for (const [steps, offset] of fc.sample(fc.tuple(changes, fc.noBias(fc.nat(code.length - 200))), {
    ...seeded(40),
    seed,
  })) {
    const supply = code.slice(offset);
    const file: Line[] = supply.splice(0, START).map((text) => ({ text, author: undefined }));
    const events = steps.flatMap(({ byHand, at: anywhere, remove, add }, timeMs) => {
      const at = anywhere % file.length;
      const added = supply.splice(0, add).map((text) => ({ text, author: byHand ? undefined : timeMs }));
      const removed = file.splice(at, remove, ...added);
      noteTwins(added, [...removed, ...file.slice(at + add)]);
      noteTwins(added.toReversed(), [...file.slice(0, at), ...removed].reverse());
      const signed = (sign: string, lines: Line[]) => lines.map(({ text }) => sign + text);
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
    for (const [line, { author, twins = [] }] of file.entries()) {
      const [found] = editsBehind(
        edits,
        {
          version,
          lines: [line],
          removed: [],
          previous: () => fileVersion(''),
          committedSince: () => undefined,
        },
        { authoredMs: Infinity, committedMs: Infinity, isLinked: () => false, isHere: () => true },
      );
      if (found && found.timeMs !== author && twins.includes(found.timeMs)) tally.retyped++;
      else if (found) tally[found.timeMs === author ? 'right' : 'wrong']++;
      else tally[author === undefined ? 'byHand' : 'missed']++;
    }
  }
  return tally;
}

const tallies = [0, 1, 2, 3, 4].map((step) => tallyFor(seeded(1).seed + step));
const sum = (key: keyof (typeof tallies)[0]) => tallies.reduce((total, tally) => total + tally[key], 0);

test('in random histories of five seeds, no line gets a wrong edit', (t) => {
  t.diagnostic(JSON.stringify(tallies));
  assert.equal(sum('wrong'), 0);
});

test('in the same histories, few lines of an edit get none', () =>
  assert.ok(sum('missed') < 0.05 * sum('right'), JSON.stringify(tallies)));
