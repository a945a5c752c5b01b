import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Repeats } from '../../../lib/code/search/repeats.ts';

function repeated(earlier: string[], query: string, { hits = 'same', time = 0 } = {}) {
  const repeats = new Repeats();
  for (const past of earlier) repeats.note('asker', past, 'same', 0);
  return repeats.note('asker', query, hits, time);
}

const words = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, index) => `w${from + index}`).join(' ');

test('a repeat needs a Jaccard index of 0.35 and the same hits', () => {
  assert.equal(repeated(['parseConfig'], '/\\bparse_config_file/'), 'parseConfig');
  assert.equal(repeated([words(0, 7)], words(0, 20)), words(0, 7));
  assert.equal(repeated(['parse config'], 'parse input'), undefined);
  assert.equal(repeated(['=>'], '=>'), '=>');
  assert.equal(repeated(['load'], 'load', { hits: 'other' }), undefined);
});

test('only the last 3 queries of the last 3 minutes count', () => {
  assert.equal(repeated(['load', 'b', 'c'], 'load', { time: 180_000 }), 'load');
  assert.equal(repeated(['load'], 'load', { time: 180_001 }), undefined);
  assert.equal(repeated(['load', 'b', 'c', 'd'], 'load'), undefined);
});

test('only so many askers are remembered', () => {
  const repeats = new Repeats();
  for (let asker = 0; asker <= 1024; asker++) repeats.note(String(asker), 'load', 'same');
  assert.deepEqual(
    [repeats.note('1', 'load', 'same'), repeats.note('0', 'load', 'same')],
    ['load', undefined],
  );
});
