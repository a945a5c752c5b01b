import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { treeAt } from '../../lib/code/tree.ts';
import { codeIndexUpkeep } from '../../lib/upkeep/code-index.ts';
import { createSandbox, fingerprint, type Sandbox } from '../support/sandbox.ts';
import { hits, indexed, refresh } from '../support/search.ts';

async function prune(box: Sandbox, dryRun = false) {
  const pruned = await codeIndexUpkeep.prune({ root: box.root, dryRun, warn: assert.fail });
  return Object.fromEntries(pruned.filter(({ count }) => count > 0).map(({ what, count }) => [what, count]));
}

test('prune drops what no checkout uses, and searches go on being right', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { shared: 'shared\n', touched: 'touched\n' });
  const [kept, removed] = ['kept', 'removed'].map((name) => box.worktree(main, name));
  for (const name of ['app/old', 'kept/own', 'removed/own']) box.write(name, `only in ${name}\n`);
  for (const top of [main, kept, removed]) await indexed(box, top);
  assert.deepEqual(await hits(box, main, 'only'), ['old:1']);
  assert.deepEqual(await prune(box), {});

  box.git(main, 'worktree', 'remove', '--force', removed);
  fs.renameSync(box.path('app/old'), box.path('aside'));
  for (const top of [main, kept]) fs.utimesSync(`${top}/touched`, 1, 1);
  const expected = { 'indexed checkout': 1, 'indexed blob': 2 };
  assert.deepEqual(await prune(box, true), expected);
  assert.match(await box.ok(['prune'], { env: { PATH: '/nowhere' } }), /2 indexed blobs/);
  assert.deepEqual(await prune(box), {});

  fs.renameSync(box.path('aside'), box.path('app/old'));
  assert.deepEqual(await hits(box, main, 'only'), ['old:1']);
  assert.deepEqual(await indexed(box, main), { read: 2, indexed: 1 });
  assert.deepEqual(await hits(box, kept, 'only'), ['own:1']);
});

test("prune drops a damaged index, and a plain folder's once the folder is gone", async (t) => {
  const box = createSandbox(t);
  const [main, plain] = [box.repo('app'), box.folder('plain')];
  const files = [main, plain].map((top) => treeAt(box.root, top).indexFile);
  for (const top of [main, plain]) await refresh(box, top);
  fs.truncateSync(files[0], 6000);
  fs.rmSync(plain, { recursive: true });
  assert.deepEqual(await prune(box), { 'indexed project': 1, 'damaged index file': 1 });
  assert.deepEqual(files.filter(fs.existsSync), []);
});

test('status shows an index, and neither it nor prune makes one', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  const status = async () => (await box.rootbound(['status', '--json'], { cwd: main })).stdout;
  const before = fingerprint(box.dir);
  assert.deepEqual(await prune(box), {});
  assert.doesNotMatch(await status(), /code index/);
  assert.deepEqual(fingerprint(box.dir), before);
  await indexed(box, main);
  assert.match(await status(), /\d+ KiB in .*code-index.sqlite3/);
});
