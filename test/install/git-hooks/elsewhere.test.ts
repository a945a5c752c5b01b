// Hooks folders that are not rootbound's to write in.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { prepareCheckout } from '../../../lib/install/git-hooks/prepare.ts';
import { commitFile, createGitBox } from '../../support/commits.ts';

const box = createGitBox({ after });
const printedBy = async (cwd: string, script: string) => (await box.trySh(cwd, script)).stderr.trim();
const SAYS_ITS_PATH = '#!/bin/sh\necho "$0"\n[ -z "$FAIL" ]\n';

function repoWithTrackedHooks(name: string) {
  const app = box.repo(name);
  for (const hook of ['pre-commit', 'commit-msg'])
    box.write(join(app, '.githooks', hook), SAYS_ITS_PATH, 0o755);
  box.git(app, 'add', '.');
  box.git(app, 'commit', '-m', 'hooks');
  return app;
}

test('a tracked core.hooksPath is joined without a change to it, in every worktree', async () => {
  const app = repoWithTrackedHooks('odd "[name]" *');
  box.git(app, 'config', 'core.hooksPath', '.githooks');
  const config = box.read(join(app, '.git/config'));
  await box.install(app);
  assert.equal((await box.install(app)).steps[0].changed, false);
  for (const cwd of [app, box.worktree(app, 'tracked-side')]) {
    assert.deepEqual(
      [box.git(cwd, 'status', '--porcelain', '--ignored'), await box.refuses(cwd)],
      ['', true],
    );
    assert.equal(await printedBy(cwd, commitFile('a')), '.githooks/pre-commit\n.githooks/commit-msg');
    assert.equal((await box.trySh(cwd, commitFile('b'), { FAIL: '1' })).status, 1);
  }
  assert.equal((await box.status(app))[0].level, 'ok');
  box.git(app, 'config', 'core.hooksPath', box.folder('later'));
  box.write('later/pre-commit', SAYS_ITS_PATH, 0o755);
  assert.equal(await printedBy(app, commitFile('c')), box.path('later/pre-commit'));
  box.git(app, 'config', 'core.hooksPath', '.githooks');
  await box.uninstall(app);
  assert.equal(box.read(join(app, '.git/config')), config);
});

test("after a plain move the team's hooks still run, and session start brings rootbound's back", async () => {
  const app = repoWithTrackedHooks('before');
  box.git(app, 'config', 'core.hooksPath', '.githooks');
  await box.install(app);
  const moved = box.path('after');
  fs.renameSync(app, moved);
  assert.equal(await printedBy(moved, commitFile('a')), '.githooks/pre-commit\n.githooks/commit-msg');
  assert.equal((await box.status(moved))[0].level, 'problem');
  prepareCheckout(box.root, moved);
  assert.equal(await box.refuses(moved), true);
  await box.ok(['mv', moved, 'carried']);
  assert.equal(await box.refuses(box.path('carried')), true);
});

test('.git/hooks as a symlink to a tracked folder is not written through', async () => {
  const app = repoWithTrackedHooks('symlinked');
  await box.sh(app, 'rm -r .git/hooks; ln -s ../.githooks .git/hooks');
  await box.install(app);
  assert.deepEqual([box.git(app, 'status', '--porcelain'), await box.refuses(app)], ['', true]);
  assert.match(await printedBy(app, commitFile('a')), /hooks\/pre-commit\n.*hooks\/commit-msg$/);
});

test("for a folder that all the user's repositories share, init prints lines that work", async (t) => {
  const own = createGitBox(t);
  const [app, other, shared] = [own.repo('app'), own.repo('other'), own.folder('home/hooks')];
  own.git(app, 'config', '--global', 'core.hooksPath', '~/hooks');
  const printed = await own.ok(['init'], { cwd: app });
  assert.deepEqual(fs.readdirSync(shared), []);
  assert.equal((await own.status(app))[0].level, 'problem');
  for (const [, hook, line] of printed.matchAll(/^ {2}# (\S+)\n(.*)/gm))
    own.write(join(shared, hook), `#!/bin/sh\n${line}\n`, 0o755);
  const { id, env } = own.session(app);
  await own.sh(app, commitFile('a'), env);
  await own.sh(app, 'git commit -q --amend -m b');
  assert.deepEqual([own.linked(app), await own.refuses(app), await own.refuses(other)], [[id], true, false]);
  assert.equal((await own.status(app))[0].level, 'ok');
});
