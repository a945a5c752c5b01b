import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { actAs } from '../../support/callers.ts';
import { checkCommands } from '../../support/checked-commands.ts';
import { runningSession } from '../../support/running.ts';
import { createSandbox } from '../../support/sandbox.ts';

/** The user has stashed in main, and a session works in a clean worktree. */
async function withUsersEntry(t) {
  const box = createSandbox(t);
  const main = box.repo('app', { 'a.txt': 'a\n', 'b.txt': 'b\n' });
  const tree = box.worktree(main, 'tree');
  function stash(checkout: string, message: string) {
    box.write(join(checkout, 'a.txt'), `${message}\n`);
    box.git(checkout, 'stash', 'push', '-m', message);
  }
  stash(main, "the user's");
  const me = actAs(box, 'me');
  await me.start(tree);
  const messages = () =>
    box
      .git(main, 'stash', 'list', '--format=%s')
      .replace(/^On \S+ /gm, '')
      .split('\n');
  return { box, main, tree, me, stash, messages, judge: (line: string) => me.judge(tree, line) };
}

test("in a clean worktree, with the user's entry on top", async (t) => {
  const { main, judge } = await withUsersEntry(t);
  await checkCommands(
    t,
    judge,
    'deny',
    [
      'git stash && git rebase main && git stash pop',
      'git stash -u; npm test; git stash pop --index',
      'git diff --quiet || git stash; git pull; git stash pop',
      'git stash pop',
      'git stash apply -q',
      'git stash drop',
      'git stash branch topic',
      'git stash clear',
      'git update-ref -d refs/stash',
      'git reflog expire --expire=now --all && git gc --prune=now',
      `git -C ${main} stash drop`,
      'echo x > new.txt && git stash && git stash pop',
      'echo x > a.txt && git commit -am x && git stash && git stash pop',
      'echo x > a.txt && git stash && git stash pop && git stash drop',
      'bash -c "git stash pop"',
      'git stash; if git rebase main; then git stash pop; fi',
      'git fetch && git stash && ./test.sh || git stash pop',
      "git stash && trap 'git stash pop' EXIT && npm test",
      'back() { git stash pop; }; trap back INT EXIT; git stash; exit 1',
      `bash -c "trap -- 'git stash pop' 0; git stash"`,
      "(trap 'git stash pop' EXIT); echo x > a.txt; git stash",
    ],
    [
      'git stash list && git stash show -p',
      'git stash',
      'git stash pop stash@{0}',
      "git stash apply 'stash@{0}'",
      'git stash drop 0',
      'git stash apply "$ENTRY"',
      'git stash branch topic stash@{0}',
      'git rebase --autostash main',
      'git reflog expire --all',
      'git reflog expire --expire=now HEAD',
      'git reflog expire --dry-run --expire=now --all',
      "trap 'git stash pop' EXIT; echo x > a.txt; git stash",
      "trap 'git stash pop' EXIT; trap - EXIT",
      "trap 'git stash pop' EXIT; trap 'echo done' EXIT",
      "trap 'git stash pop' INT; npm test",
      `trap '[ -n "$S" ] && git stash pop' EXIT; git diff --quiet || { git stash; S=1; }`,
      'echo x > a.txt && git stash && git rebase main && git stash pop',
      'echo x > new.txt && git stash -u && git stash pop',
      'echo x > new.txt && git add -A && git stash && git stash apply && git stash drop',
      './generate.sh && git stash && git stash pop',
      'git reset --soft HEAD~ && git stash && git stash pop',
      'if ! git diff --quiet; then git stash; S=1; fi; git rebase main; [ -n "$S" ] && git stash pop',
      "git commit -m 'git stash pop'",
      "git stash | grep -q 'No local' || git stash pop",
      'git stash push -m mine; git stash list | grep -q mine && git stash pop',
    ],
  );
  await t.test('the refusal says whose entry it is, and how to name it', async () => {
    const { reason } = await judge('git stash pop');
    assert.ok(
      reason.includes(`stash@{0} ("On main: the user's"), which the user or another session made in ${main}`),
    );
    assert.match(reason, /name it: git stash pop 'stash@\{0\}'$/);
  });
});

test('in a worktree with a changed and an untracked file', async (t) => {
  const { box, tree, judge } = await withUsersEntry(t);
  box.write(join(tree, 'b.txt'), 'changed\n');
  box.write(join(tree, 'new.txt'), 'new\n');
  await checkCommands(
    t,
    judge,
    'deny',
    [
      'git stash push a.txt && git stash pop',
      'git stash --staged && git stash pop',
      'git stash && git stash && git stash pop && git stash pop',
      'git add b.txt && git commit -m b && git stash && git stash pop',
      'git checkout . && git stash && git stash pop',
      'git stash && git stash clear',
    ],
    [
      'git stash && git rebase main && git stash pop',
      'git stash push b.txt && git stash pop',
      'git add b.txt && git stash --staged && git stash pop',
      'git stash && git stash -u && git stash pop && git stash pop',
      'git commit -am b && git stash -u && git stash pop',
      'git stash save work && git stash drop',
    ],
  );
});

test('an entry that was made in this checkout passes, whoever made it', async (t) => {
  const { main, tree, box, stash, judge } = await withUsersEntry(t);
  assert.equal(await actAs(box, 'in-main').judge(main, 'git stash pop'), undefined);
  stash(tree, 'here');
  box.git(tree, 'switch', '-c', 'later');
  assert.equal(await judge('git stash pop'), undefined);
});

test("a session's own entry passes in another checkout, and for nobody else", async (t) => {
  const { box, main } = await withUsersEntry(t);
  const mover = actAs(box, 'mover');
  box.write(join(main, 'b.txt'), 'moved\n');
  assert.equal(await mover.run(main, 'git stash'), undefined);
  const tree = box.worktree(main, 'new-tree');
  assert.match(
    (await actAs(box, 'other').judge(tree, 'git stash pop')).reason,
    /which session mover made in/,
  );
  // The plugin and `init` both see the call.
  assert.equal(await mover.judge(tree, 'git stash pop'), undefined);
  assert.equal(await mover.run(tree, 'git stash pop'), undefined);
  assert.equal(box.read(join(tree, 'b.txt')), 'moved\n');
});

test("a session's own entry passes where commits have a fixed date", async (t) => {
  const box = createSandbox(t);
  box.env.GIT_COMMITTER_DATE = '2020-01-01T00:00:00Z';
  const [main, mover] = [box.repo('app', { 'a.txt': 'a\n' }), actAs(box, 'mover')];
  box.write(join(main, 'a.txt'), 'moved\n');
  await mover.run(main, 'git stash');
  assert.equal(await mover.judge(box.worktree(main, 'tree'), 'git stash pop'), undefined);
});

test("the user's next entry does not pass for one that a session made and took back", async (t) => {
  const { box, main, tree, stash } = await withUsersEntry(t);
  const mover = actAs(box, 'mover');
  box.write(join(main, 'b.txt'), 'mine\n');
  for (const line of ['git stash', 'git stash pop', 'git stash && git stash drop'])
    await mover.run(main, line);
  stash(main, 'later');
  assert.equal((await mover.judge(tree, 'git stash pop'))?.decision, 'deny');
});

test("a worktree's entry is refused in main, also once the worktree is gone", async (t) => {
  const { box, main, tree, stash } = await withUsersEntry(t);
  stash(tree, "an agent's");
  const inMain = actAs(box, 'in-main');
  assert.equal((await inMain.judge(main, 'git stash pop'))?.decision, 'deny');
  assert.equal(await actAs(box, 'tidy').judge(main, `git -C ${tree} stash drop`), undefined);
  box.git(main, 'worktree', 'remove', tree);
  assert.match((await inMain.judge(main, 'git stash drop')).reason, /made in another checkout/);
});

test('two detached worktrees at one commit are told apart', async (t) => {
  const { box, main } = await withUsersEntry(t);
  const [first, second] = ['first', 'second'].map((name) => box.path(name));

  for (const tree of [first, second]) box.git(main, 'worktree', 'add', '--detach', tree);
  box.write(join(first, 'a.txt'), 'detached\n');
  await actAs(box, 'maker').run(first, 'git stash');
  assert.equal((await actAs(box, 'c').judge(main, 'git stash pop'))?.decision, 'deny');
  assert.equal(await actAs(box, 'a').judge(first, 'git stash pop'), undefined);
  assert.equal((await actAs(box, 'b').judge(second, 'git stash pop'))?.decision, 'deny');
});

test('an entry stays with the checkout that had its branch then', async (t) => {
  const { box, main, stash } = await withUsersEntry(t);
  box.env.GIT_COMMITTER_DATE = '2020-01-01T00:00:00Z';
  box.git(main, 'switch', '-c', 'topic');
  stash(main, 'on topic');
  delete box.env.GIT_COMMITTER_DATE;
  box.git(main, 'switch', 'main');
  box.git(main, 'worktree', 'add', box.path('topic'), 'topic');
  assert.equal((await actAs(box, 'a').judge(box.path('topic'), 'git stash pop'))?.decision, 'deny');
});

test("a running session's entry in the same checkout is for the user to give away", async (t) => {
  const { box, main } = await withUsersEntry(t);
  const other = await runningSession(box, main);
  other.edited('b.txt', 'b', 'theirs');
  await other.run(main, 'git stash');
  const pop = () => actAs(box, 'in-main').judge(main, 'git stash && git stash pop');
  assert.match((await pop()).reason, /the running claude session \S+ \("Retry uploads"\) made/);
  await other.kill();
  assert.equal(await pop(), undefined);
});

test("the command offered for a pop takes the worktree's own entry", async (t) => {
  const { main, tree, me, stash, messages, judge } = await withUsersEntry(t);
  stash(tree, 'mine');
  stash(main, 'newer');
  await me.run(tree, /For that one: (.*)/.exec((await judge('git stash pop')).reason)[1]);
  assert.deepEqual(messages(), ['newer', "the user's"]);
});

test("the command offered for a clear drops only the worktree's own entries", async (t) => {
  const { main, tree, me, stash, messages, judge } = await withUsersEntry(t);
  stash(tree, 'mine');
  stash(main, 'newer');
  stash(tree, 'mine too');
  await me.run(tree, /this session or checkout: (.*)/.exec((await judge('git stash clear')).reason)[1]);
  assert.deepEqual(messages(), ['newer', "the user's"]);
});

test("one subagent does not pop another's entry", async (t) => {
  const { box, main } = await withUsersEntry(t);
  const [one, two] = ['one', 'two'].map((name) => ({
    tree: box.worktree(main, name),
    ...actAs(box, 'parent', name),
  }));
  box.write(join(one.tree, 'a.txt'), 'one\n');
  await one.run(one.tree, 'git stash');
  assert.match(
    (await two.judge(two.tree, 'git stash && git stash pop')).reason,
    /a subagent of session parent made/,
  );
  assert.equal(await one.judge(one.tree, 'git stash pop'), undefined);
});
