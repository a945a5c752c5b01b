import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, afterEach, test } from 'node:test';
import { createProject } from '../shell/project.ts';
import { createSandbox } from '../support/sandbox.ts';

const box = createSandbox({ after });
const project = createProject(box);
const { main, fill, guard } = project;
afterEach(() => project.reset());

const configure = (editGuard: object) => box.write(`${main}/.rootbound.json`, JSON.stringify({ editGuard }));
const meant = async (command: string, cwd?: string) =>
  (await guard(command, cwd))?.reason.split(/meant:? /)[1];

test('the reason names the path, the part that changes it, and what was meant', async () => {
  assert.deepEqual(await guard('ls @own && echo x > @main/README.md'), {
    decision: 'deny',
    reason: fill(
      'This session works in the worktree @own, but @main/README.md belongs to another checkout, @main. ' +
        '`echo x > @main/README.md` writes it. You probably meant: ls @own && echo x > @own/README.md',
    ),
  });
  for (const [command, expected] of [
    ['cd ../../lib && git add .', 'git -C @own/lib add .'],
    ['cd ../../lib && rm one.js', 'cd @own/lib && rm one.js'],
    ['echo x > mainlib/one.js', 'echo x > @own/lib/one.js'],
  ]) {
    assert.equal(await meant(command), fill(expected));
  }
  assert.doesNotMatch((await guard('rm -rf @main'))!.reason, /meant/);
});

test('a bound session that stands in main is guarded there', async () => {
  assert.equal(await meant('git commit -am wip', main), fill('cd @own && git commit -am wip'));
  assert.equal(await guard('git log -1; git merge topic; touch .trees/topic/new', main), undefined);
});

test('the settings apply', async () => {
  configure({ mode: 'ask', allow: ['docs/'] });
  assert.equal((await guard('rm @main/README.md'))?.decision, 'ask');
  assert.equal(await guard('cd @main; mkdir docs/new; git add docs; rm -r docs'), undefined);
  assert.ok(await guard('git -C @main add docs lib'));
  for (const editGuard of [{ mode: 'off' }, { shell: false }, { allow: [`${main}/**`] }]) {
    configure(editGuard);
    assert.equal(await guard('rm @main/README.md; git -C @main reset --hard'), undefined);
  }
});

test('a merge that stopped on a conflict may be resolved and committed, and no more', async () => {
  const resolve =
    'cd @main; git checkout --theirs README.md; echo both > README.md; git add README.md; git commit';
  assert.ok(await guard(resolve));
  await project.run(
    'echo ours > README.md; git commit -am A; cd @main; echo theirs > README.md; git commit -am B; git merge topic',
  );
  assert.equal(await guard(resolve), undefined);
  assert.ok(await guard('echo x > @main/lib/one.js'));
  assert.ok(await guard('git -C @main reset --hard'));
});

test('a squash may be committed by a later command, once', async () => {
  await project.run('git -C @main merge --squash topic');
  assert.equal(await guard('git -C @main commit -m Topic'), undefined);
  await project.run('git -C @main commit -m Topic');
  assert.ok(await guard('git -C @main commit -am More'));
});

test('a new worktree is nobody’s, even where git does not ignore it', async () => {
  assert.equal(
    await guard('cd @main; mkdir -p wt; git worktree add wt/x && cd wt/x && touch f && git add f'),
    undefined,
  );
});

test('another repository inside main is not the project’s, and a symlink loop is no error', async () => {
  box.repo(`${main}/vendor`);
  fs.symlinkSync('loop', `${main}/loop`);
  assert.equal(await guard('cd @main/vendor; git reset --hard; rm README.md; echo x > ../loop'), undefined);
  assert.ok(await guard('rm @main/loop'));
});
