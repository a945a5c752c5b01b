import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { openIndex } from '../../../lib/code/index/database.ts';
import { readingsOf } from '../../../lib/code/search/query.ts';
import { isRefusal } from '../../../lib/system/refusal.ts';
import { createSandbox } from '../../support/sandbox.ts';

const needs = (query: string) => readingsOf(query)[0].needs;

test('a regular expression asks the index for what every match must hold', () => {
  assert.equal(needs('/abcd?\\w+xyz/'), '("abc" AND "xyz")');
  assert.equal(needs('/(?:abc|d\\.e)+(opt)?(?!not)/'), '("abc" OR "d.e")');
  assert.equal(needs('/abc|x/'), undefined);
  assert.equal(needs('aBc'), '"aBc"');
  assert.equal(needs('/a_1/i'), '("a_1" OR "A_1")');
  assert.equal(needs('a"b c'), '("a""b" AND """b " AND "b c")');
});

test('the index never rules out a line that a query matches', (t) => {
  const database = openIndex(createSandbox(t).path('index'));
  t.after(() => database.close());
  const text = [
    'abc',
    'ab',
    'c',
    'ABC',
    'sks',
    'ſ\u212aS',
    'éİß',
    'É',
    '😀',
    '"',
    '.',
    '{2}',
    ' ',
    '\\',
    'u{61}',
    ']',
  ];
  const syntax =
    '( ) (?: (?= (?! (?<! (?<n> \\k<n> | ? * + {0} {2} {0,2} +? [ ] [^a] [)|] \\b \\w \\. \\x61 \\u0062 \\1 \\141 \\cA \\p{L} ^ $';
  const joined = (parts: string[], maxLength: number) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((chosen) => chosen.join(''));
  const lines = fc.sample(joined(text, 7), { seed: 1, numRuns: 400 });
  for (const [id, line] of lines.entries())
    database.prepare('INSERT INTO trigrams (rowid, text) VALUES (?, ?)').run(id, line);
  const select = database.prepare('SELECT rowid FROM trigrams WHERE trigrams MATCH ?');
  let checked = 0;
  const source = joined([...text, ...text, 'abc', 'abc', ...syntax.split(' ')], 6);
  const typed = fc
    .tuple(source, fc.constantFrom('/$/', '/$/i', '$'))
    .map(([body, form]) => form.replace('$', () => body));
  fc.assert(
    fc.property(typed, (query) => {
      let readings = [];
      try {
        readings = readingsOf(query);
      } catch (error) {
        assert.ok(isRefusal(error));
      }
      for (const { pattern, needs } of readings.filter((reading) => reading.needs)) {
        const allowed = new Set(select.all(needs).map(({ rowid }) => rowid));
        const matching = [...lines.keys()].filter((id) => lines[id].search(pattern) >= 0);
        assert.deepEqual(
          matching.filter((id) => !allowed.has(id)).map((id) => lines[id]),
          [],
        );
        checked += matching.length;
      }
    }),
    { seed: Number(process.env.TEST_SEED ?? 2), numRuns: 10_000 },
  );
  assert.ok(checked > 10_000);
});
