import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { replaceInFile } from '../../../lib/code/edit.ts';
import { createSandbox } from '../../support/sandbox.ts';
import { serveStdio } from '../../support/serve.ts';

async function project(t, options = {}) {
  const box = createSandbox(t);
  const main = box.repo('app');
  const work = box.worktree(main, 'app/nested');
  box.write('app/nested/README.md', 'work\n');
  return { box, main, work, ...(await serveStdio(t, box, main, options)) };
}

test('a result says where it is from, and what was resolved, only when that is so', async (t) => {
  const { box, main, work, ok, refused } = await project(t);
  const read = (path: string, cwd: string, more = {}) => ok('read', { path, ...more }, { cwd });
  const resolved = `repo_root: ${work}\nThe relative path was resolved against worktree ${work}\n1\twork`;
  assert.equal(await read('README.md', main), '1\tmain');
  assert.equal(await read('README.md', work), resolved);
  assert.equal(await read('README.md', main, { repo_root: `${work}/` }), resolved);
  assert.equal(await read(`${work}/README.md`, main), `repo_root: ${work}\n1\twork`);
  assert.equal(await read('nested/README.md', main), `repo_root: ${work}\n1\twork`);
  assert.equal(await read(`${main}/README.md`, work), '1\tmain');
  for (const repo_root of [box.repo('other'), box.folder('app/sub'), box.path('missing'), '.']) {
    assert.match(await refused('code_search', { query: 'main', repo_root }), /is not a checkout/);
  }
  box.git(main, 'worktree', 'remove', '--force', work);
  assert.match(await refused('edit', { path: 'new', new_string: '' }, { cwd: work }), /has been removed/);
});

test("read and edit stay inside the project's checkouts", async (t) => {
  const { box, main, refused } = await project(t);
  fs.symlinkSync(box.write('outside/secret', 'secret'), `${main}/file`);
  fs.symlinkSync(box.path('outside'), `${main}/folder`);
  fs.symlinkSync(box.path('outside/new'), `${main}/dangling`);
  box.repo('app/foreign');
  for (const path of [
    '../outside/secret',
    '~/x',
    'file',
    'folder/new',
    'dangling',
    'foreign/README.md',
    '.git/config',
  ]) {
    assert.match(await refused('read', { path }), /outside this project|git's own/);
    assert.match(await refused('edit', { path, new_string: 'x' }), /outside this project|git's own/);
  }
  assert.deepEqual(fs.readdirSync(box.path('outside')), ['secret']);
});

test('read pages through a file, and names what it cannot show', async (t) => {
  const { box, ok, refused } = await project(t);
  box.write('app/list', 'a\r\nb\r\nc\r\n');
  box.write('app/binary', '\0');
  assert.equal(
    await ok('read', { path: 'list', offset: 2, limit: 1 }),
    '2\tb\nCut off: the file has 3 lines. Go on with offset 3.',
  );
  assert.match(await refused('read', { path: 'list', offset: 4 }), /only 3 lines/);
  assert.match(await refused('read', { path: 'binary' }), /not a text file/);
  assert.match(await refused('read', { path: '.' }), /a folder/);
  assert.match(await refused('read', { path: 'missing' }), /does not exist/);
});

test('edit creates a file or replaces one match, atomically, keeping line ends, mode and other bytes', async (t) => {
  const { box, ok, refused } = await project(t);
  const file = box.write('app/run', Buffer.from('\xe9\r\none\r\ntwo\r\naaa\n', 'latin1'), 0o750);
  const { ino } = fs.statSync(file);
  const edit = { path: 'run', old_string: 'one\ntwo', new_string: '$&\n2' };
  assert.equal(await ok('edit', edit, { id: 'once' }), 'Edited run at line 2.');
  assert.match(await refused('edit', edit, { id: 'once' }), /UNKNOWN: this call already consumed/);
  assert.match(await refused('edit', edit), /does not occur/);
  assert.match(await refused('edit', { ...edit, old_string: 'aa' }), /more than once/);
  assert.match(await refused('edit', { path: 'run', new_string: '' }), /exists already/);
  assert.equal(fs.readFileSync(file, 'latin1'), '\xe9\r\n$&\r\n2\r\naaa\n');
  assert.equal(fs.statSync(file).mode & 0o777, 0o750);
  assert.notEqual(fs.statSync(file).ino, ino);
  await ok('edit', { path: 'a/b/new', new_string: 'é\n' });
  assert.equal(box.read('app/a/b/new'), 'é\n');
  assert.equal(fs.statSync(box.path('app/a/b/new')).mode, fs.statSync(box.path('app/README.md')).mode);
  assert.deepEqual(await box.json(['slots', '--unknown']), []);
});

test('an edit leaves all around its match alone, in any mix of line ends', (t) => {
  const box = createSandbox(t);
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '\n', '\r\n'), maxLength: 8 });
  const property = fc.property(text, text, text, (before, inside, after) => {
    const file = box.write('file', `${before}<${inside}>${after}`);
    replaceInFile(file, `<${inside.replaceAll('\r', '')}>`, 'X');
    assert.equal(box.read(file), `${before}X${after}`);
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

test('edit obeys the edit guard, and asks the user if it is set to', async (t) => {
  const answers = ['decline', 'accept'];
  const { box, main, work, ok, refused } = await project(t, { user: () => answers.shift() });
  const edit = { path: `${main}/README.md`, old_string: 'main', new_string: 'stray' };
  assert.ok((await refused('edit', edit, { cwd: work })).includes(`meant ${work}/README.md\n`));
  box.write('app/.rootbound.json', '{ "editGuard": { "mode": "ask" } }');
  assert.match(await refused('edit', edit, { cwd: work }), /has not allowed/);
  await ok('edit', edit, { cwd: work });
  assert.equal(box.read('app/README.md'), 'stray\n');
});

test("the shell's cwd guides relative paths, but not an edit of a file that main has too", async (t) => {
  const { box, main, work, ok, refused } = await project(t);
  await ok('bash', { command: 'cd nested' });
  assert.match(await ok('read', { path: 'README.md' }), /1\twork$/);
  const edit = { path: 'README.md', old_string: 'work', new_string: 'edited' };
  assert.ok(
    (await refused('edit', edit)).includes(`ambiguous: it could mean ${work}/README.md or ${main}/README.md`),
  );
  await ok('edit', { path: 'new', new_string: 'x' });
  assert.equal(box.read('app/nested/new'), 'x');
  await ok('edit', edit, { cwd: work });
});
