import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { TRANSCRIPT } from '../support/commits.ts';
import { cli, createSandbox, fingerprint, repository } from '../support/sandbox.ts';

test('--staged needs no state and writes none', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app', { 'src/a': 'a' });
  fs.rmSync(box.config, { recursive: true });
  assert.equal(await box.ok(['classify', '--staged'], { cwd: app }), '');
  box.write('app/chat', TRANSCRIPT);
  box.git(app, 'add', 'chat');
  box.git(app, 'config', 'diff.relative', 'true');
  const before = fingerprint(box.dir);
  const { status, stdout, stderr } = await box.rootbound(['classify', '--staged', '--json'], {
    cwd: join(app, 'src'),
  });
  assert.equal(status, 1);
  assert.deepEqual(JSON.parse(stdout), [
    { path: 'chat', verdict: 'refused', kind: 'transcript', agent: 'claude' },
  ]);
  assert.match(stderr, /To unstage/);
  assert.deepEqual(fingerprint(box.dir), before);
});

test("--staged in a hook reads that commit's index, and with -C the other repository's", async (t) => {
  const box = createSandbox(t);
  const [app, other] = [box.repo('app'), box.repo('other')];
  const side = box.worktree(app, 'side');
  box.write('side/README.md', TRANSCRIPT);
  const commitWith = (args: string) => {
    box.write('app/.git/hooks/pre-commit', `#!/bin/sh\nnode ${cli} classify --staged ${args}\n`, 0o755);
    return box.run('git', ['commit', '-qam', 'all'], { cwd: side });
  };
  assert.match((await commitWith('')).stderr, /README\.md: a transcript/);
  assert.equal((await commitWith(`-C ${other}`)).status, 0);
});

test('--range finds a transcript that was deleted again, and one that a merge slipped in', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app', { before: TRANSCRIPT });
  const transcript = box.write('transcript', TRANSCRIPT);
  const script = `git tag base; cp ${transcript} chat; git add .; git commit -m add; git tag added
    git rm chat; git commit -m remove; git tag removed
    git switch -c side base; echo a >a; git add a; git commit -m side; git switch main
    git merge --no-commit side; cp ${transcript} slipped; git add .; git commit -m merge`;
  assert.equal((await box.run('sh', ['-ec', script], { cwd: app })).status, 0);
  const check = (range: string) => box.rootbound(['classify', '--range', range, '--json'], { cwd: app });
  const found = await check('base..HEAD');
  assert.equal(found.status, 1);
  assert.deepEqual(
    JSON.parse(found.stdout).map(({ path, commit }) => [path, commit]),
    [
      ['chat', box.git(app, 'rev-parse', 'added')],
      ['slipped', box.git(app, 'rev-parse', 'HEAD')],
    ],
  );
  for (const range of ['added..removed', 'HEAD..HEAD']) assert.equal((await check(range)).status, 0, range);
  const wrong = await check('nowhere..HEAD');
  assert.equal(wrong.status, 1);
  assert.match(wrong.stderr, /nowhere\.\.HEAD/);
});

test('paths are classified against the root, as they would be stored', async (t) => {
  const box = createSandbox(t);
  fs.symlinkSync(box.config, box.path('link'));
  assert.deepEqual(await box.json(['classify', '~/.claude/a/', 'link/007', 'home/.claude-2/c']), [
    { kind: 'rooted', path: 'a' },
    { kind: 'rooted', path: '007' },
    { kind: 'external', path: join(box.home, '.claude-2/c') },
  ]);
  assert.equal(await box.ok(['classify', '--root', '.', '--', '-a']), 'rooted    -a\n');
});

test('wrong usage, no repository and no git are each named', async (t) => {
  const box = createSandbox(t);
  for (const args of [[], ['--staged', 'a'], ['--range', 'a', '--range', 'b']]) {
    assert.equal((await box.rootbound(['classify', ...args])).status, 2);
  }
  assert.match((await box.rootbound(['classify', '--staged'])).stderr, /is not in a git repository/);
  const options = { cwd: box.repo('app'), env: { PATH: box.folder('empty') } };
  assert.match((await box.rootbound(['classify', '--staged'], options)).stderr, /git is not on PATH/);
});

test("this repository's own pre-commit hook runs the check", async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  box.write('app/package.json', JSON.stringify({ scripts: { start: `node ${cli}` } }));
  box.write('app/chat', TRANSCRIPT);
  box.git(app, 'add', 'chat');
  const { status, stderr } = await box.run('sh', ['-e', join(repository, '.husky/pre-commit')], { cwd: app });
  assert.equal(status, 1);
  assert.match(stderr, /chat: a transcript/);
});
