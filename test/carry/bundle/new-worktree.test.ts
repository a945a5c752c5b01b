// A worktree that an import makes is the one that `git worktree add` would make.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { addWorktree } from '../../../lib/writes/worktree.ts';
import { sendOver, undo } from '../../support/carries.ts';
import { twoMachines } from '../../support/machines.ts';
import { createSandbox } from '../../support/sandbox.ts';
import { claudeSession } from '../../support/stores.ts';

const SET_UPS = {
  'a plain clone': [],
  'a clone that has the branch': [['branch', 'feat', 'origin/feat']],
  'a sparse checkout': [['sparse-checkout', 'set', 'docs']],
  'a clone whose entry of that name is taken': [['worktree', 'add', '--quiet', '--detach', '../feat']],
};

function describe(box, path: string) {
  const ask = (...args: string[]) => box.git(path, ...args);
  return {
    status: ask('status', '--porcelain=v2', '--branch'),
    index: ask('ls-files', '--stage', '-t'),
    names: new Set(fs.readdirSync(path, { recursive: true })),
    listed: ask('worktree', 'list', '--porcelain'),
    stale: ask('worktree', 'prune', '--dry-run', '--verbose'),
  };
}

for (const [what, commands] of Object.entries(SET_UPS)) {
  test(`in ${what}`, async (t) => {
    const { desktop, laptop } = twoMachines(t);
    const [clone, path] = [laptop.project, join(laptop.project, '.claude/worktrees/feat')];
    claudeSession(desktop, desktop.worktree(desktop.project, 'my app/.claude/worktrees/feat'));
    for (const args of [['fetch', '--quiet'], ...commands]) laptop.git(clone, ...args);
    await sendOver(desktop, laptop);
    const made = describe(laptop, path);
    await undo(laptop, clone);
    laptop.git(clone, 'worktree', 'add', '--quiet', path, 'feat');
    assert.deepEqual(made, describe(laptop, path));
  });
}

test('one that was cut short after any of its files is finished', (t) => {
  const box = createSandbox(t);
  const [repository, path] = [box.repo('app'), box.path('feat')];
  box.git(repository, 'branch', 'feat');
  const apply = () =>
    addWorktree({ repository, path, branch: 'feat' }).apply({ root: box.root, note: assert.fail } as never);
  apply();
  const whole = describe(box, path);
  const entry = (name: string) => `app/.git/worktrees/feat/${name}`;
  const lastFirst = [
    entry('index'),
    'feat/README.md',
    entry('gitdir'),
    'feat/.git',
    entry('HEAD'),
    entry('commondir'),
  ];
  for (let missing = 0; missing <= lastFirst.length; missing++) {
    box.write(entry('locked'), 'initializing\n');
    for (const file of lastFirst.slice(0, missing)) fs.rmSync(box.path(file));
    apply();
    assert.deepEqual(describe(box, path), whole, `without ${missing} files`);
  }
});
