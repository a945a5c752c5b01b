import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../../support/sandbox.ts';
import { answer, hits, indexed, settle } from '../../support/search.ts';
import { serveStdio } from '../../support/serve.ts';

/** A repository that is indexed and has been searched, so that whatever can be cached is. */
async function warmed(t, files: Record<string, string>, prepare = (_box, _main: string) => {}) {
  const box = createSandbox(t);
  const main = box.repo('app', files);
  prepare(box, main);
  await indexed(box, main);
  const find = async (query = 'needle') => {
    const found = await hits(box, main, query);
    await settle();
    assert.deepEqual(await hits(box, main, query), found);
    return found;
  };
  await find();
  return { box, main, find };
}

function editUnseen(file: string, content: string) {
  const { atime, mtime, size } = fs.statSync(file);
  assert.equal(content.length, size);
  fs.writeFileSync(file, content);
  fs.utimesSync(file, atime, mtime);
}

test('an edit, a new file and a deletion show in the very next search', async (t) => {
  const { box, find } = await warmed(t, { 'a.txt': 'needle\n', 'b.txt': 'hay\n' });
  box.write('app/b.txt', 'hay\nneedle\n');
  assert.deepEqual(await find(), ['a.txt:1', 'b.txt:2']);
  box.write('app/deep/er/c.txt', 'needle');
  assert.deepEqual(await find(), ['a.txt:1', 'b.txt:2', 'deep/er/c.txt:1']);
  fs.rmSync(box.path('app/a.txt'));
  assert.deepEqual(await find(), ['b.txt:2', 'deep/er/c.txt:1']);
});

test('an edit that keeps size and time is seen, also under assume-unchanged and skip-worktree', async (t) => {
  const names = ['assumed', 'plain', 'skipped'];
  const { box, find } = await warmed(
    t,
    Object.fromEntries(names.map((name) => [name, 'noodle\n'])),
    (box, main) => {
      for (const name of names) fs.utimesSync(join(main, name), 1e9, 1e9);
      box.git(main, 'update-index', '--refresh');
      box.git(main, 'update-index', '--assume-unchanged', 'assumed');
      box.git(main, 'update-index', '--skip-worktree', 'skipped');
    },
  );
  for (const name of names) editUnseen(box.path('app', name), 'needle\n');
  const all = names.map((name) => `${name}:1`);
  assert.deepEqual(await find(), all);
  await indexed(box, box.path('app'));
  assert.deepEqual(await find(), all);
});

test('folders that trade places are seen, though no file in them changes', async (t) => {
  const { box, find } = await warmed(t, { 'a/x': 'needle\n', 'b/x': 'noodle\n' });
  for (const [from, to] of ['ac', 'ba', 'cb']) fs.renameSync(box.path('app', from), box.path('app', to));
  assert.deepEqual(await find(), ['b/x:1']);
});

test('a new file is seen in a folder that was empty or held only ignored files', async (t) => {
  const { box, find } = await warmed(t, { '.gitignore': '*.log\n' }, (box) => {
    box.folder('app/empty/:in ner');
    box.write('app/logs/old.log', 'needle');
  });
  box.write('app/empty/:in ner/a', 'needle');
  assert.deepEqual(await find(), ['empty/:in ner/a:1']);
  box.write('app/logs/b', 'needle');
  assert.deepEqual(await find(), ['empty/:in ner/a:1', 'logs/b:1']);
});

test('a change to what git ignores or tracks shows at once', async (t) => {
  const { box, main, find } = await warmed(t, { '.gitignore': 'a\n' }, (box, main) => {
    for (const name of ['a', 'b', 'c', 'own/d']) box.write(`app/${name}`, 'needle');
    box.write('app/own/.gitignore', '*\n');
    box.git(main, 'config', 'core.excludesFile', box.path('excludes'));
  });
  assert.deepEqual(await find(), ['b:1', 'c:1']);
  box.write('app/.git/info/exclude', 'b\n');
  assert.deepEqual(await find(), ['c:1']);
  box.write('excludes', 'c\n');
  assert.deepEqual(await find(), []);
  box.write('app/own/.gitignore', '');
  assert.deepEqual(await find(), ['own/d:1']);
  box.git(main, 'add', '--force', 'a');
  assert.deepEqual(await find(), ['a:1', 'own/d:1']);
  box.git(main, 'config', '--unset', 'core.excludesFile');
  assert.deepEqual(await find(), ['a:1', 'c:1', 'own/d:1']);
});

test('a worktree is searched as checked out, where a filter or CRLF makes it differ from its blobs', async (t) => {
  const { box, main } = await warmed(t, { secret: 'arrqyr\n', 'dos.txt': 'one\nneedle\n' });
  box.write('app/.git/info/attributes', 'secret filter=rot\n*.txt eol=crlf\n');
  for (const way of ['smudge', 'clean']) box.git(main, 'config', `filter.rot.${way}`, 'tr a-z n-za-m');
  const worktree = box.worktree(main, 'work');
  await settle();
  box.git(worktree, 'update-index', '--force-write-index');
  await indexed(box, worktree);
  assert.deepEqual(await hits(box, worktree, '/^needle$/'), ['dos.txt:2', 'secret:1']);
  assert.deepEqual(await hits(box, main, 'needle'), ['dos.txt:2']);
});

test('submodules are searched; nested worktrees, repositories, binaries and symlinks are not', async (t) => {
  const { box, find } = await warmed(t, { 'a.txt': 'needle\n', 'was/folder': 'hay\n' }, (box, main) => {
    box.worktree(main, 'app/.claude/worktrees/w');
    box.git(main, 'submodule', '--quiet', 'add', box.repo('library', { 'lib.txt': 'needle\n' }), 'vendor');
    box.repo('app/foreign', { x: 'needle' });
    box.write('app/binary', 'needle\0');
    fs.symlinkSync(box.write('outside/folder', 'needle'), join(main, 'link'));
    fs.rmSync(join(main, 'was'), { recursive: true });
    fs.symlinkSync(box.path('outside'), join(main, 'was'));
  });
  assert.deepEqual(await find(), ['a.txt:1', 'vendor/lib.txt:1']);
  box.write('app/vendor/new.txt', 'needle');
  assert.deepEqual(await find(), ['a.txt:1', 'vendor/lib.txt:1', 'vendor/new.txt:1']);
});

test('a sparse checkout has only the files that are there', async (t) => {
  const { box, main, find } = await warmed(t, { 'in/a': 'needle\n', 'out/b': 'needle\n' });
  box.git(main, 'sparse-checkout', 'set', '--sparse-index', 'in');
  assert.deepEqual(await find(), ['in/a:1']);
  await indexed(box, main);
  box.git(main, 'sparse-checkout', 'disable');
  assert.deepEqual(await find(), ['in/a:1', 'out/b:1']);
});

test('odd names and encodings are searched, and a name cannot forge a line', async (t) => {
  const { find } = await warmed(t, { '-n *"é': 'needle', 'two\nlines': 'needle' }, (box) => {
    box.write('app/bom', '\ufeffneedle');
    box.write('app/latin1', Buffer.from('caf\xe9\nneedle', 'latin1'));
    box.write('app/utf16', Buffer.from('\ufeffhay\r\nneedle', 'utf16le'));
  });
  assert.deepEqual(await find('/^needle/'), [
    '-n *"é:1',
    'bom:1',
    'latin1:2',
    'two\\u000alines:1',
    'utf16:2',
  ]);
});

test('a text file that cannot be searched is named', async (t) => {
  const { box, main } = await warmed(t, { a: 'needle' }, (box) => {
    fs.truncateSync(box.write('app/huge.txt', 'text '.repeat(2000)), 65 * 2 ** 20);
    fs.truncateSync(box.write('app/huge.bin', ''), 65 * 2 ** 20);
  });
  assert.match(await answer(box, main, 'needle'), /\nNot searched: huge.txt \(larger than 64 MiB\)\.$/);
});

test(
  'so is one whose name is not UTF-8',
  { skip: process.platform !== 'linux' && 'needs such names' },
  async (t) => {
    const { box, main } = await warmed(t, { a: 'hay' });
    fs.writeFileSync(Buffer.concat([Buffer.from(`${main}/caf`), Buffer.of(0xe9)]), 'needle');
    assert.match(await answer(box, main, 'needle'), /Not searched: caf. \(its name is not UTF-8\)/);
  },
);

test('a plain folder is searched with its ignore files and its repositories, and gets no file of ours', async (t) => {
  const box = createSandbox(t);
  for (const name of ['a', 'build/b']) box.write(`plain/${name}`, 'needle');
  box.write('plain/.gitignore', 'build/\n');
  box.worktree(box.repo('plain/app', { c: 'needle' }), 'plain/app-work');
  const before = fingerprint(box.path('plain'));
  assert.deepEqual(await hits(box, box.path('plain'), 'needle'), ['a:1', 'app/c:1']);
  assert.deepEqual(fingerprint(box.path('plain')), before);
  assert.match(await answer(box, box.folder('empty'), 'needle'), /^No hits[^\n]*$/);
});

test('without git a search says so, and reading still works', async (t) => {
  const box = createSandbox(t);
  const { ok, refused } = await serveStdio(t, box, box.repo('app'), { env: { PATH: box.folder('nothing') } });
  assert.match(await refused('code_search', { query: 'main' }), /git is not on PATH/);
  assert.equal(await ok('read', { path: 'README.md' }), '1\tmain');
});
