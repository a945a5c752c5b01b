import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { prepareCheckout } from '../../../lib/install/git-hooks/prepare.ts';
import { commitFile, createGitBox, TRANSCRIPT } from '../../support/commits.ts';
import { fingerprint } from '../../support/sandbox.ts';

const box = createGitBox({ after });
const filesOf = (app: string) => fingerprint(app, /^\.git$/);
const printedBy = async (cwd: string, script: string) => (await box.trySh(cwd, script)).stderr.trim();

async function huskyRepo(more = {}) {
  const app = box.newRepo({
    '.gitignore': 'node_modules\n',
    'package.json': '{}\n',
    '.husky/pre-commit': 'echo team\n[ -z "$FAIL" ]\n[ -z "$STAGE" ] || git add -A\n',
    '.husky/commit-msg': 'echo message\n',
    ...more,
  });
  await box.husky(app);
  return app;
}

test("rootbound joins husky without a tracked change, and the team's hooks keep their say", async () => {
  const app = await huskyRepo({ '.husky/post-rewrite': 'echo "$1" $(wc -w)\n' });
  const before = filesOf(app);
  await box.install(app);
  assert.equal((await box.install(app)).steps[0].changed, false);
  assert.deepEqual(
    [box.git(app, 'status', '--porcelain'), box.git(app, 'config', 'core.hooksPath')],
    ['', '.husky/_'],
  );
  assert.equal(await box.refuses(app), true);
  const { id, env } = box.session(app);
  await box.sh(app, 'git commit -q --allow-empty -m a', env);
  assert.equal(await printedBy(app, 'git commit -q --allow-empty --amend -m b'), 'team\nmessage\namend 2');
  assert.deepEqual(box.linked(app), [id]);
  assert.match(
    await printedBy(app, 'FAIL=1 git commit -q --allow-empty -m c'),
    /pre-commit script failed \(code 1\)/,
  );
  box.write(join(app, 'chat'), TRANSCRIPT);
  assert.match(await printedBy(app, 'STAGE=1 git commit -q --allow-empty -m c'), /chat: a transcript/);
  await box.sh(app, 'HUSKY=0 git commit -qm off; git reset -q --hard HEAD~');
  await box.uninstall(app);
  assert.deepEqual(filesOf(app), before);
});

test("in a new worktree rootbound's hooks run at once, and the team's when it has its dependencies", async () => {
  const app = await huskyRepo();
  await box.install(app);
  const side = box.worktree(app, 'husky-side');
  assert.equal(box.git(side, 'status', '--porcelain'), '');
  assert.equal(await box.refuses(side), true);
  assert.equal(await printedBy(side, commitFile('a')), '');
  const further = box.worktree(side, 'husky-further');
  assert.equal(await box.refuses(further), true);
  box.folder(join(side, 'node_modules'));
  assert.equal(await printedBy(side, commitFile('b')), 'team\nmessage');
  box.git(app, 'worktree', 'remove', further);
  await box.uninstall(app);
  assert.deepEqual(fs.readdirSync(join(side, '.husky')).sort(), ['commit-msg', 'pre-commit']);
});

test('status names a checkout that no hook has prepared, and init prepares it', async () => {
  const app = await huskyRepo();
  await box.install(app);
  const side = box.path('unprepared');
  await box.sh(app, `HUSKY=0 git worktree add -q ${side}`);
  const [{ level, message }] = await box.status(app);
  assert.deepEqual([level, message], ['problem', `The git hooks would not run in ${side}.`]);
  assert.equal(await box.refuses(side), false);
  await box.install(app);
  assert.deepEqual([(await box.status(app))[0].level, await box.refuses(side)], ['ok', true]);
});

test('what husky overwrites comes back at session start, or at the next git add', async () => {
  const app = await huskyRepo();
  await box.install(app);
  const joined = filesOf(app);
  await box.husky(app);
  assert.equal((await box.status(app))[0].level, 'problem');
  const { id, transcript } = box.session(app);
  await box.hook('session-start', {
    hook_event_name: 'SessionStart',
    source: 'startup',
    session_id: id,
    transcript_path: transcript,
    cwd: app,
  });
  assert.deepEqual(filesOf(app), joined);
  await box.husky(app);
  assert.equal(await box.refuses(app), true);
  assert.deepEqual(filesOf(app), joined);
});

test('husky that arrives after init, or whose folder was cleaned away, is joined at session start', async () => {
  const app = await box.hookedRepo();
  await box.husky(app);
  prepareCheckout(box.root, app);
  assert.equal(await box.refuses(app), true);
  box.git(app, 'clean', '-xdfq');
  prepareCheckout(box.root, app);
  assert.equal(await box.refuses(app), true);
});

test("a setting that was made absolute runs the team's hooks in every worktree, and follows a copy", async () => {
  const app = await huskyRepo();
  await box.install(app);
  box.git(app, 'config', 'core.hooksPath', join(app, '.husky/_'));
  const copy = box.path('pinned-copy');
  fs.cpSync(app, copy, { recursive: true });
  const side = box.worktree(app, 'pinned-side');
  for (const cwd of [app, copy]) {
    prepareCheckout(box.root, cwd);
    assert.equal(box.git(cwd, 'config', 'core.hooksPath'), join(cwd, '.husky/_'));
  }
  assert.equal(await printedBy(side, commitFile('a')), 'team\nmessage');
  assert.equal(await box.refuses(side), true);
});

test('with .git/hooks as a symlink, husky is joined and nothing is written through the link', async () => {
  const app = await huskyRepo({ 'hooks/README': 'tracked' });
  await box.sh(app, 'rm -r .git/hooks; ln -s ../hooks .git/hooks');
  await box.install(app);
  assert.deepEqual([box.git(app, 'status', '--porcelain'), await box.refuses(app)], ['', true]);
});

test('a committed `_` folder is not changed', async () => {
  const app = await huskyRepo();
  await box.sh(app, 'git add -f .husky/_; git commit -qm generated');
  await box.install(app);
  assert.deepEqual([box.git(app, 'status', '--porcelain'), await box.refuses(app)], ['', true]);
  assert.equal(await printedBy(app, commitFile('a')), 'team\nmessage');
});

test('--shared writes tracked hooks that name no path, run once, and do no harm without rootbound', async (t) => {
  const app = await huskyRepo({ '.husky/post-rewrite': '#!/bin/sh\necho "$1" $(wc -w)' });
  await box.ok(['init', '--shared'], { cwd: app });
  const starts = box.nodeStarts();
  await box.sh(app, 'git add -A; git commit -qm shared', { ...box.session(app).env, ...starts.env });
  assert.equal(starts.count(), 1);
  assert.doesNotMatch(box.git(app, 'show', '--format='), new RegExp(`${box.dir}|${process.execPath}`));
  await box.husky(app);
  fs.rmSync(join(app, '.husky/_/post-index-change'));
  assert.equal(await box.refuses(app), true);
  assert.equal((await box.status(app))[0].level, 'ok');

  const teammate = createGitBox(t);
  const clone = teammate.path('clone');
  teammate.git(teammate.dir, 'clone', app, clone);
  await teammate.husky(clone);
  const without = await teammate.trySh(
    clone,
    `${commitFile('a')}; git commit -qn --amend -m b; git switch -qc side`,
    { HOME: box.home, ROOTBOUND_ROOT: '/none' },
  );
  assert.deepEqual([without.status, without.stderr], [0, 'team\nmessage\namend 2\n']);
  prepareCheckout(teammate.root, clone);
  assert.equal(await teammate.refuses(clone), true);
  await teammate.uninstall(clone);
  assert.equal(teammate.git(clone, 'status', '--porcelain'), '');

  assert.match((await box.uninstall(app)).notes.join(), /Commit or restore them/);
  assert.equal(box.git(app, 'diff', 'HEAD~'), '');
});

test('--shared is refused without husky', async () => {
  const { status, stderr } = await box.rootbound(['init', '--shared'], { cwd: box.newRepo() });
  assert.equal(status, 1);
  assert.match(stderr, /does not run husky/);
});
