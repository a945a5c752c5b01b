import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { findCheckout } from '../../lib/checkout/checkout.ts';
import { branchOf } from '../../lib/checkout/project.ts';
import { actAs } from '../support/callers.ts';
import { useTools } from '../support/hook-tools.ts';
import { createSandbox } from '../support/sandbox.ts';

function withReftable(t, hash = 'sha1') {
  const box = createSandbox(t);
  useTools(box, 'git');
  Object.assign(box.env, { GIT_DEFAULT_REF_FORMAT: 'reftable', GIT_DEFAULT_HASH: hash });
  Object.assign(box.root.env, box.env);
  process.env.PATH = box.env.PATH;
  const app = box.repo('app');
  assert.ok(fs.existsSync(`${app}/.git/reftable`));
  return { box, app, tree: box.worktree(app, 'tree') };
}

for (const hash of ['sha1', 'sha256']) {
  test(`with reftable and ${hash}, a checkout's branch is the one that git names`, async (t) => {
    const { box, app, tree } = withReftable(t, hash);
    for (const step of [
      'true',
      `git switch -c fix/ü-${'long'.repeat(50)}-$RANDOM`,
      'git update-ref AUTO_MERGE HEAD && git update-ref CHERRY_PICK_HEAD HEAD && git update-ref ORIG_HEAD HEAD',
      'seq 500 | sed "s|.*|create refs/tags/$$-& HEAD|" | git update-ref --stdin && git pack-refs --all',
      'git update-ref -d CHERRY_PICK_HEAD && git switch --detach',
      'git switch --orphan empty-$$',
    ]) {
      for (const cwd of [app, tree]) {
        assert.equal((await box.run('bash', ['--norc', '-c', step], { cwd })).status, 0, step);
        assert.equal(branchOf(findCheckout(cwd)) ?? '', box.git(cwd, 'branch', '--show-current'), step);
      }
    }
  });
}

test('with reftable, the shell guard knows main’s branch, and a pick that has stopped', async (t) => {
  const { box, app, tree } = withReftable(t);
  const session = actAs(box, 's1');
  assert.equal(await session.run(tree, `git -C ${app} checkout main`), undefined);
  assert.match((await session.run(tree, 'git update-ref refs/heads/main HEAD')).reason, /checked out there/);
  box.write(`${app}/README.md`, 'theirs\n');
  box.git(app, 'commit', '--all', '--message', 'Theirs');
  await session.run(tree, `echo ours > README.md; git commit -am Ours; git -C ${app} cherry-pick tree`);
  assert.equal(await session.run(tree, `cd ${app}; echo both > README.md; git commit -am Both`), undefined);
  assert.ok(await session.run(tree, `git -C ${app} commit --amend -m Again`));
});
