// Advice is tested by following it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { offered, setUp } from './set-up.ts';

/** The worktree has a commit to land and an uncommitted file. Main has uncommitted work, and the user's stash entry. */
async function atWork(t) {
  const found = setUp(t, { 'src/b.txt': 'b\n', notes: 'notes\n' });
  const { box, main, outer, session } = found;
  box.write(`${main}/notes`, 'stashed\n');
  box.git(main, 'stash');
  box.write(`${main}/notes`, 'unsaved\n');
  box.write(`${outer}/fixed`, 'fixed\n');
  box.git(outer, 'add', 'fixed');
  box.git(outer, 'commit', '--message', 'Fix');
  box.write(`${outer}/src/a.txt`, 'my work\n');
  await session.start(outer);
  const follow = async (command: string, cwd = outer) => {
    const { reason } = await session.judge(cwd, command);
    assert.ok(offered(reason), reason);
    assert.equal(await session.run(cwd, offered(reason)), undefined);
  };
  return { ...found, follow };
}

for (const landing of [
  'cd ../app && git stash && git merge --ff-only app-2 && git stash pop',
  'git -C ../app stash -u; git -C ../app pull --ff-only . app-2; git -C ../app stash pop',
  'cd ../app && git checkout main && git stash push -m aside >/dev/null && git merge app-2; git stash pop',
  'git update-ref refs/heads/main HEAD',
]) {
  test(`the advice lands the work, and leaves the user's alone: ${landing}`, async (t) => {
    const { box, main, follow } = await atWork(t);
    await follow(landing);
    assert.deepEqual([box.read(`${main}/fixed`), box.read(`${main}/notes`)], ['fixed\n', 'unsaved\n']);
    assert.equal(box.git(main, 'show', 'stash:notes'), 'stashed');
  });
}

test('the advice for a slip does the same in the worktree', async (t) => {
  const { box, main, inner, outer, follow } = await atWork(t);
  await follow(`echo new | tee ${main}/src/b.txt`);
  await follow('git add -A && git commit -m Mine', main);
  assert.equal(box.git(outer, 'show', 'HEAD:src/b.txt'), 'new');
  await follow(`rm -rf ${inner}`);
  assert.ok(!fs.existsSync(inner));
  assert.equal(box.git(main, 'status', '--porcelain'), 'M notes');
});

const shared = await atWork({ after });

for (const command of [
  'git -C @ reset --hard',
  'cd @ && git checkout . && git clean -fd',
  'cd @ && git stash',
  'git -C @ stash pop',
  'cd @ && git rebase app-2',
  'cd @ && git checkout -b release && git merge app-2',
  'cd @ && git merge app-2 && git commit -am more',
  'git commit -am More && cd @ && git stash && git merge app-2 && git stash pop',
  'cd @ && git stash pop && git merge app-2',
  'cd @ && git stash && git merge --squash app-2 && git stash pop',
  'cd @ && git stash && git merge app-2 && git stash drop',
  'cd @ && git stash && git merge app-2 && git stash pop && git push',
  'cd @ && git commit -am x && git push origin main',
  'cd @ && git commit -am x && git tag v1',
  'git -C @ commit --amend --no-edit',
  'git diff | git -C @ apply',
  'git branch -m main trunk',
  'git update-ref refs/heads/main HEAD~1',
  'cat src/a.txt > @/src/a.txt',
  'sed s/b/c/ < src/b.txt > @/src/b.txt',
  'cp -r src @/',
  'git archive HEAD | tar x -C @',
  'git show HEAD:src/a.txt > @/src/a.txt',
  'rm @/src/a.txt',
  'rm -r @/src',
  'rm -rf @/trees',
  'echo x | tee ../app/src/b.txt',
  'echo x > @/.git/HEAD',
]) {
  test(`no command is offered where it would do something else, or lose work: ${command}`, async () => {
    const { reason } = await shared.session.judge(shared.outer, command.replaceAll('@', shared.main));
    assert.equal(offered(reason), undefined);
    assert.match(reason, /To land work|To see what is there|You probably meant \//);
  });
}

test('a path that leads out through a symlink is named as such, and not suggested', async () => {
  const { box, main, outer, session } = shared;
  box.write(`${main}/docs/guide`, '');
  fs.symlinkSync(`${main}/docs`, `${outer}/docs`);
  fs.symlinkSync(outer, box.path('alias'));
  for (const { reason } of [
    await session.write(outer, `${outer}/docs/guide`),
    await session.judge(outer, 'echo x > docs/guide'),
    await session.judge(outer, 'git -C docs add guide'),
    await session.write(outer, `${box.path('alias')}/docs/guide`),
    await session.write(outer, '~/../app-2/docs/guide'),
  ]) {
    assert.ok(reason.includes(`through the symlink ${outer}/docs.`), reason);
    assert.doesNotMatch(reason, /meant/);
  }
});

test('a checkout is not said to belong to itself', async () => {
  const { main, inner, outer, session } = shared;
  assert.ok(
    (await session.judge(outer, `git -C ${main} stash`)).reason.includes(`but ${main} is the main checkout.`),
  );
  assert.ok(
    (await session.judge(outer, `git -C ${inner} stash`)).reason.includes(
      `but ${inner} is another worktree.`,
    ),
  );
});

test('taking a file out of main is not mistaken for landing work', async () => {
  const { reason } = await shared.session.judge(shared.outer, `mv ${shared.main}/src/b.txt .`);
  assert.match(reason, /deletes it\. Leave it as it is/);
});
