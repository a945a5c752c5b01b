import assert from 'node:assert/strict';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { runningSession } from '../support/running.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { claudeSession } from '../support/stores.ts';

test('a project with a worktree in every state', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { '.gitignore': 'node_modules\n', 'lib/package.json': '{}', 'a.txt': 'a\n' });
  function commit(top: string, name: string, content = name) {
    box.write(join(top, name), `${content}\n`);
    box.git(top, 'add', name);
    box.git(top, 'commit', '-m', `Change ${name}`);
  }
  const names = [
    'busy',
    'ahead',
    'merged',
    'squashed',
    'picked',
    'rival',
    'caught-up',
    'stashed',
    'idle',
    'gone',
  ];
  const tree = Object.fromEntries(names.map((name) => [name, box.worktree(main, name)]));
  for (const name of ['ahead', 'merged', 'squashed', 'picked', 'rival', 'caught-up'])
    commit(tree[name], `${name}.txt`);
  commit(tree.squashed, 'more.txt');
  commit(main, 'rival.txt', 'another version');
  box.git(main, 'merge', '--no-edit', 'merged');
  box.git(tree['caught-up'], 'merge', '--no-edit', 'main');
  box.git(main, 'merge', '--squash', 'squashed');
  box.git(main, 'commit', '-m', 'Squash');
  box.git(main, 'cherry-pick', 'picked');
  commit(main, 'picked.txt', 'changed again');
  box.write(join(tree.stashed, 'a.txt'), 'aside\n');
  box.git(tree.stashed, 'stash', 'push', '-m', 'aside');
  fs.rmSync(tree.gone, { recursive: true });
  fs.symlinkSync('../lib', join(box.folder('app/node_modules'), 'lib'));
  fs.symlinkSync(join(main, 'node_modules'), join(tree.ahead, 'node_modules'));
  const busy = await runningSession(box, tree.busy, 'Retry \u001b[2Juploads');
  for (const name of ['a.txt', 'new/one.txt', 'new/two.txt', '.DS_Store']) busy.wrote(name, 'x\n');
  await runningSession(box, tree.idle);
  const ended = claudeSession(box, tree.merged, { prompt: 'Done with this' });

  const before = fingerprint(box.dir);
  const rows = await box.json(['worktrees'], { cwd: tree.ahead });
  const row = Object.fromEntries(rows.map((each) => [basename(each.path), each]));
  const namesWith = (key: string) =>
    Object.keys(row)
      .filter((name) => row[name][key])
      .sort();

  await t.test('it changes nothing', () => assert.deepEqual(fingerprint(box.dir), before));
  await t.test('the main checkout comes first', () =>
    assert.deepEqual([rows[0].path, rows[0].branch], [main, 'main']),
  );
  await t.test('work has landed after a merge, a squash or a cherry-pick', () => {
    assert.deepEqual(namesWith('merged'), ['app', 'gone', 'idle', 'merged', 'picked', 'squashed', 'stashed']);
  });
  await t.test('one with a running session or a stash entry is not removable', () => {
    assert.deepEqual(namesWith('removable'), ['merged', 'picked', 'squashed']);
  });
  await t.test('each uncommitted file is counted', () => assert.equal(row.busy.uncommitted, 3));
  await t.test('a running session is listed where it works', () => {
    assert.deepEqual(
      row.busy.sessions.map(({ id, agent, live }) => [id, agent, live]),
      [[busy.id, 'claude', true]],
    );
  });
  await t.test('where none runs, the last is', () => {
    assert.deepEqual(row.merged.sessions, [
      { id: ended.id, agent: 'claude', title: 'Done with this', live: false },
    ]);
  });
  await t.test('a stash entry is listed where it was made', () => {
    assert.deepEqual(
      rows.flatMap(({ path, stashes }) => stashes.map(({ message }) => [path, message])),
      [[tree.stashed, 'On stashed: aside']],
    );
  });
  await t.test('a worktree whose folder is gone keeps its row', () => {
    assert.deepEqual([namesWith('missing'), row.gone.branch], [['gone'], 'gone']);
  });
  await t.test('the table has the same, and the warnings below it', async () => {
    const table = await box.ok(['worktrees'], { cwd: main });
    assert.match(
      table,
      new RegExp(`^\\.\\./busy +busy +3 +- +not merged +\\w+ +claude ${busy.id.slice(0, 8)} Retry `, 'm'),
    );
    assert.match(
      table,
      /^\.\.\/ahead ! [^]*^! Tests in \S+ahead .* lib leads to \S+\/app\/lib\.\nNext: cd /m,
    );
    assert.ok(!table.includes('\u001b'));
  });
  await t.test('status has a note for the borrowed code', async () => {
    const { stdout } = await box.rootbound(['status', '--json'], { cwd: main });
    const notes = [JSON.parse(stdout)]
      .flatMap((all) => all.findings ?? all)
      .filter(({ topic }) => topic === 'borrowed code');
    assert.deepEqual(notes, [{ topic: 'borrowed code', level: 'note', ...row.ahead.warnings[0] }]);
  });
});

test('a worktree that is locked, or holds a clone, is not removable', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  const [plain, locked, holding] = ['plain', 'locked', 'holding'].map((name) => box.worktree(main, name));
  box.git(main, 'worktree', 'lock', locked);
  box.repo(join(holding, 'clone'));
  const rows = await box.json(['worktrees'], { cwd: main });
  assert.deepEqual(
    rows.filter(({ removable }) => removable).map(({ path }) => path),
    [plain],
  );
});

test('a worktree that git cannot read is named, and the others are still counted', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  for (const name of 'abcdefgh') box.write(join(box.worktree(main, name), 'new.txt'), '');
  box.write(join(main, '.git/worktrees/a/index'), 'damaged');
  const rows = await box.json(['worktrees'], { cwd: main });
  assert.deepEqual(
    rows
      .filter(({ uncommitted }) => uncommitted !== 1)
      .map(({ path, warnings }) => [basename(path), warnings.length]),
    [
      ['app', 0],
      ['a', 1],
    ],
  );
});

test('a repository with no commit has one row', async (t) => {
  const box = createSandbox(t);
  box.git(box.folder('new'), 'init');
  box.write('new/a.txt', '');
  const [{ branch, uncommitted, merged }, ...more] = await box.json(['worktrees'], { cwd: box.path('new') });
  assert.deepEqual([branch, uncommitted, merged, more], ['main', 1, false, []]);
});

test('a bare repository has a row for each of its worktrees', async (t) => {
  const box = createSandbox(t);
  box.git(box.dir, 'clone', '--bare', box.repo('origin'), 'app.git');
  const trees = ['one', 'two'].map((name) => box.worktree(box.path('app.git'), name));
  box.git(box.path('app.git'), 'worktree', 'add', box.path('trunk'), 'main');
  const rows = await box.json(['worktrees'], { cwd: box.path('app.git') });
  assert.deepEqual(
    rows
      .filter(({ removable }) => removable)
      .map(({ path }) => path)
      .sort(),
    trees,
  );
});

test('outside a repository it says so', async (t) => {
  const { status, stderr } = await createSandbox(t).rootbound(['worktrees']);
  assert.equal(status, 1);
  assert.match(stderr, /is not in a git repository/);
});

test('a worktree is not removable while another lies in it', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { '.gitignore': 'trees\n' });
  const outer = box.worktree(main, 'outer');
  box.write(join(box.worktree(main, join(outer, 'trees/inner')), 'work.txt'), 'work\n');
  const rows = await box.json(['worktrees'], { cwd: main });
  const { merged, removable } = rows.find(({ path }) => path === outer);
  assert.deepEqual({ merged, removable }, { merged: true, removable: false });
});
