import assert from 'node:assert/strict';
import { test } from 'node:test';
import { searchCode } from '../../../lib/code/search/search.ts';
import { createSandbox } from '../../support/sandbox.ts';
import { answer, hits } from '../../support/search.ts';

const FILES = {
  'app.ts': "import { load } from './lib/load.ts';\nload(a || b);\nreload();\n",
  'lib/load.ts': 'export function load() {\n\treturn 1;\n}\nconst far = 1;\n',
  'lib-2/[id].md': 'Call load.\n',
};

test('an answer has definitions, then uses, and says when it is cut off', async (t) => {
  const box = createSandbox(t);
  assert.equal(
    await answer(box, box.repo('app', FILES), 'load', { limit: 3 }),
    `1 definition and 3 uses of the identifier load, in 3 files.
Definitions:
lib/load.ts:1: export function load() {
      return 1;
    }
Uses:
app.ts:1: import { load } from './lib/load.ts';
app.ts:2: load(a || b);
Cut off: 3 of 4 hits are shown. Narrow the query, pass paths, or raise limit.`,
  );
});

test('a query is an identifier, a phrase or a regular expression', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', FILES);
  assert.match(await answer(box, main, 'loa'), /^No hits for the identifier loa\. .* search \/loa\/i\.$/);
  assert.deepEqual(await hits(box, main, 'load(a ||'), ['app.ts:2']);
  assert.deepEqual(await hits(box, main, 'x || y'), []);
  assert.deepEqual(await hits(box, main, '/^RE.*\\(/i'), ['app.ts:3']);
  assert.match(
    await answer(box, main, 'function\\s+lo|reload'),
    /^1 definition and 1 use of the regular expression/,
  );
  await assert.rejects(answer(box, main, '/(/'), /Invalid regular expression/);
  await assert.rejects(answer(box, main, ' '), /empty/);
  await assert.rejects(answer(box, main, 'a\nb'), /one line/);
});

test('paths are files, folders or globs of this checkout', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', FILES);
  box.worktree(main, 'app/nested');
  const within = (...paths: string[]) => hits(box, main, 'load', { paths });
  for (const form of ['lib', './lib/', `${main}/lib`, 'lib/*.ts', 'load.{ts,js}']) {
    assert.deepEqual(await within(form), ['lib/load.ts:1'], form);
  }
  assert.deepEqual(await within('lib-2/[id].md', 'lib'), ['lib/load.ts:1', 'lib-2/[id].md:1']);
  await assert.rejects(within('missing'), /missing does not exist/);
  for (const form of ['..', 'nested/lib']) await assert.rejects(within(form), /is not part of/);
});

test('a long line is shown around its match, and control characters are written out', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { a: `${'x'.repeat(9000)} needle\u001b[2J ${'y'.repeat(9000)}` });
  assert.match(await answer(box, main, 'needle'), /\na:1: …x{49} needle\\u001b\[2J y{139}…$/);
});

test('a regular expression that never ends holds up no other search, and can be stopped', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { a: `${'a'.repeat(80)}!\n` });
  const worktree = box.worktree(main, 'work');
  for (const top of [main, worktree]) await hits(box, top, 'warm');
  const cancel = new AbortController();
  const outcomes = [];
  const stuck = [cancel.signal, undefined].map((signal) =>
    searchCode(box.root, main, { query: '/^(a+)+$/', signal }).catch(({ message }) => outcomes.push(message)),
  );
  for (let round = 0; round < 3; round++) assert.deepEqual(await hits(box, worktree, '/a!/'), ['a:1']);
  assert.deepEqual(outcomes, []);
  cancel.abort();
  await stuck[0];
  assert.equal(outcomes.length, 1);
  await stuck[1];
  assert.match(outcomes[1], /took too long.*Simplify the regular expression/);
});

test('a bare repository is searched through its worktrees', async (t) => {
  const box = createSandbox(t);
  const bare = box.path('app.git');
  box.git(box.dir, 'clone', '--quiet', '--bare', box.repo('app'), bare);
  await assert.rejects(answer(box, bare, 'main'), /bare repository.*repo_root/);
  assert.deepEqual(await hits(box, box.worktree(bare, 'work'), 'main'), ['README.md:1']);
});
