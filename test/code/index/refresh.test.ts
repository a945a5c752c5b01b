import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { refreshArguments, refreshInBackground } from '../../../lib/code/background.ts';
import { readManifest } from '../../../lib/code/index/manifest.ts';
import { treeAt } from '../../../lib/code/tree.ts';
import { connect, query } from '../../../lib/system/sqlite.ts';
import { createSandbox, eventually, fingerprint, type Sandbox } from '../../support/sandbox.ts';
import { answer, hits, indexed, refresh, settle } from '../../support/search.ts';
import { serveStdio } from '../../support/serve.ts';

const manyFiles = (count: number, size = 1) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`f${index}`, `word${index} and more\n`.repeat(size)]),
  );

function inIndex(box: Sandbox, top: string, use) {
  const tree = treeAt(box.root, top);
  const database = connect(tree.indexFile);
  try {
    return use(database, tree.key);
  } finally {
    database.close();
  }
}

const blobs = (box: Sandbox, top: string): string[] =>
  inIndex(box, top, (database) => query(database, 'SELECT give(oid) FROM blobs').flat());

for (const format of ['sha1', 'sha256']) {
  test(`a new worktree reads only the files that differ, and blobs have git's ids (${format})`, async (t) => {
    const box = createSandbox(t);
    box.git(box.folder('app'), 'init', '--quiet', `--object-format=${format}`);
    const main = box.repo('app', manyFiles(20));
    assert.deepEqual(await indexed(box, main), { read: 20, indexed: 20 });
    assert.ok(blobs(box, main).includes(box.git(main, 'rev-parse', 'HEAD:f3')));
    assert.equal(fs.statSync(treeAt(box.root, main).indexFile).mode & 0o777, 0o600);
    const worktree = box.worktree(main, 'work');
    await settle();
    // Otherwise the files that git wrote in the same tick as its index are read too.
    box.git(worktree, 'update-index', '--force-write-index');
    box.write('work/f0', 'changed\n');
    box.write('work/copy', box.read('app/f1'));
    assert.deepEqual(await indexed(box, worktree), { read: 2, indexed: 1 });
    assert.deepEqual(await indexed(box, worktree), { read: 0, indexed: 0 });
    assert.deepEqual(await hits(box, worktree, 'word1'), ['copy:1', 'f1:1']);
  });
}

test('a background refresh runs only in a project that has an index', async (t) => {
  const box = createSandbox(t);
  const [main, other] = [box.repo('app'), box.repo('other')];
  await indexed(box, main);
  const worktree = box.worktree(main, 'work');
  for (const top of [other, box.path('missing'), worktree]) refreshInBackground(box.root, top);
  await eventually(() => inIndex(box, worktree, readManifest), "the worktree's manifest");
  assert.equal(fs.existsSync(treeAt(box.root, other).indexFile), false);
});

test('git worktree add starts the refresh', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  await box.ok(['init'], { cwd: main });
  await indexed(box, main);
  const worktree = box.worktree(main, 'work');
  await eventually(() => inIndex(box, worktree, readManifest), "the worktree's manifest", 20_000);
});

test('a search that meets many changed files has them indexed', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  await indexed(box, main);
  for (const [name, content] of Object.entries(manyFiles(120))) box.write(`app/${name}`, content);
  await settle();
  assert.deepEqual(await hits(box, main, 'word7'), ['f7:1']);
  await eventually(() => blobs(box, main).length === 121, 'the new blobs');
});

test('a damaged index is rebuilt', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', manyFiles(50));
  const { indexFile } = treeAt(box.root, main);
  const run = (sql: string) => () => inIndex(box, main, (database) => database.exec(sql));
  for (const damage of [
    () => fs.writeFileSync(indexFile, 'not a database '.repeat(500)),
    () => fs.truncateSync(indexFile, 6000),
    () => fs.writeFileSync(indexFile, fs.readFileSync(indexFile).fill(7, 4096)),
    () => fs.truncateSync(indexFile, 0),
    () => fs.rmSync(indexFile),
    run('DROP TABLE trigrams'),
    run("UPDATE manifests SET blobs = zeroblob(200), digest = 'other'"),
  ]) {
    await refresh(box, main);
    damage();
    assert.match(await answer(box, main, 'word7'), /\nf7:1: word7 and more$/, String(damage));
    assert.equal(blobs(box, main).length, 50);
  }
});

test('an index from a later release is left untouched, and the files are read instead', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  await refresh(box, main);
  inIndex(box, main, (database) => database.exec('PRAGMA user_version = 2'));
  const before = fingerprint(box.path('app/.git/rootbound'));
  assert.match(await answer(box, main, 'main'), /README.md:1: main\n.*format version 2.*Upgrade rootbound/);
  assert.match((await refresh(box, main)).stderr, /format version 2/);
  assert.match((await box.rootbound(['prune'])).stderr, /not pruned: .*format version 2/);
  assert.deepEqual(fingerprint(box.path('app/.git/rootbound')), before);
});

test('a search leaves the index closed', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  assert.deepEqual(await hits(box, main, 'main'), ['README.md:1']);
  assert.deepEqual(fs.readdirSync(box.path('app/.git/rootbound')), ['code-index.sqlite3']);
});

test('a killed refresh keeps its work, and several finish it side by side', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  await indexed(box, main);
  for (const [name, content] of Object.entries(manyFiles(16, 60_000))) box.write(`app/${name}`, content);
  const start = () => box.start(process.execPath, refreshArguments(treeAt(box.root, main)));
  const victim = start();
  await eventually(() => blobs(box, main).length > 1, 'a first batch');
  victim.child.kill('SIGKILL');
  await victim.done;
  const results = await Promise.all([start().done, start().done, start().done]);
  assert.deepEqual(
    results.map(({ status, stderr }) => stderr || status),
    [0, 0, 0],
  );
  assert.equal(blobs(box, main).length, 17);
  assert.match(await answer(box, main, 'word15'), /^0 definitions and 60000 uses .* in 1 file/);
});

test('a slow first refresh is waited for once, then marked, and holds up no other checkout', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  await indexed(box, main);
  const slow = { cwd: box.worktree(main, 'work') };
  const { ok } = await serveStdio(t, box, main);
  const search = (from?) => ok('code_search', { query: 'main' }, from);
  const otherWriter = connect(treeAt(box.root, main).indexFile);
  otherWriter.exec('BEGIN IMMEDIATE');

  const order = [];
  const first = search(slow).finally(() => order.push('worktree'));
  assert.match(await search().finally(() => order.push('main')), /README.md:1: main$/);
  assert.match(await first, /README.md:1: main\nrefreshing: /);
  assert.deepEqual(order, ['main', 'worktree']);
  assert.match(await search(slow), /README.md:1: main\nrefreshing: /);

  otherWriter.exec('ROLLBACK');
  otherWriter.close();
  await eventually(() => inIndex(box, slow.cwd, readManifest), 'the refresh');
  assert.match(await search(slow), /README.md:1: main$/, 'answers given while refreshing are not repeated');
});
