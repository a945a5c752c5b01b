import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { findBranch } from '../../lib/checkout/restore-worktree.ts';
import { addWorktree } from '../../lib/writes/worktree.ts';
import { createSandbox } from '../support/sandbox.ts';

function clone(t) {
  const box = createSandbox(t);
  box.git(box.repo('origin', { 'a.txt': 'a', '.gitignore': '.env\n.cache\n' }), 'branch', 'fix/one');
  box.git(box.dir, 'clone', '--quiet', 'origin', 'app');
  box.write('app/.git/hooks/post-checkout', `#!/bin/sh\ntouch ${box.path('hook-ran')}\n`, 0o755);
  const [repository, path, notes] = [box.path('app'), box.path('tree'), []];
  const context = { root: box.root, note: (text) => notes.push(text) } as never;
  const write = addWorktree({
    repository,
    path,
    branch: 'fix/one',
    startPoint: 'refs/remotes/origin/fix/one',
  });
  const state = (branch = 'fix/one') => findBranch(box.root, repository, branch);
  return { box, path, notes, state, apply: () => write.apply(context), undo: () => write.undo(context) };
}

test('a worktree is made from a remote-tracking branch, once, with no hook, and its undo keeps any work', (t) => {
  const { box, path, notes, state, apply, undo } = clone(t);
  const remote = { kind: 'free', startPoint: 'refs/remotes/origin/fix/one' };
  assert.deepEqual(state(), remote);
  assert.deepEqual(state('main'), { kind: 'in-use', path: box.path('app') });
  for (const name of ['one', 'fix', 'HEAD', '--force', '*']) assert.deepEqual(state(name), { kind: 'gone' });
  apply();
  apply();
  assert.deepEqual([state(), box.read('tree/a.txt'), notes], [{ kind: 'in-use', path }, 'a', []]);
  assert.ok(!fs.existsSync(box.path('hook-ran')));

  const ignored = box.write('tree/.env', 'the only one');
  undo();
  assert.match(notes.join(), /^Left in place: the worktree/);
  fs.rmSync(ignored);
  undo();
  undo();
  assert.deepEqual([state(), fs.existsSync(path)], [remote, false]);

  apply();
  box.git(path, 'commit', '--allow-empty', '--message', 'Work');
  undo();
  assert.equal(box.git(box.path('app'), 'log', '-1', '--format=%s', 'fix/one'), 'Work');
});

test('files that are in its folder stay, and a checkout that was cut short is finished', (t) => {
  const { box, path, apply } = clone(t);
  box.write('tree/.cache/x', 'x');
  box.write('tree/a.txt', 'mine');
  apply();
  assert.deepEqual([box.git(path, 'status', '--short'), box.read('tree/.cache/x')], ['M a.txt', 'x']);
  assert.match(box.git(path, 'worktree', 'list'), /\/tree +\w+ \[fix\/one\]$/);

  for (const file of ['tree/a.txt', 'app/.git/worktrees/tree/index']) fs.rmSync(box.path(file));
  for (const name of ['locked', 'index.lock']) box.write(`app/.git/worktrees/tree/${name}`, 'initializing');
  apply();
  assert.deepEqual([box.git(path, 'status', '--short'), box.read('tree/a.txt')], ['', 'a']);
});
