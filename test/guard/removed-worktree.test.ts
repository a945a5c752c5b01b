import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { storeBinding } from '../../lib/guard/binding.ts';
import { claudeSession } from '../support/stores.ts';
import { offered, setUp } from './set-up.ts';

async function withWork(t) {
  const found = setUp(t);
  await found.session.start(found.inner);
  await found.session.run(found.inner, 'echo x > work && git add work && git commit -m Work');
  return found;
}

for (const [removal, isRefused] of [
  ['git worktree remove trees/inner', true],
  ['git worktree remove trees/inner && git branch -D inner', true],
  ['rm -r trees/inner', true],
  ['git merge inner && git worktree remove trees/inner', false],
  ['git merge inner && git worktree remove trees/inner && git branch -d inner', false],
  ['git merge --squash inner && git commit -m All && git worktree remove trees/inner', false],
] as const) {
  test(`the first write in main ${isRefused ? 'is refused once' : 'passes'} after someone else ran: ${removal}`, async (t) => {
    const { box, main, session } = await withWork(t);
    assert.equal((await box.run('sh', ['-c', removal], { cwd: main })).status, 0);
    const first = await session.write(main, `${main}/x`);
    assert.equal(/no longer there[^]*same call again/.test(first?.reason ?? ''), isRefused, first?.reason);
    for (const name of ['x', 'y']) assert.equal(await session.write(main, `${main}/${name}`), undefined);
  });
}

test('a worktree whose work was never committed has not landed', async (t) => {
  const { box, main, inner, session } = setUp(t);
  await session.start(inner);
  await session.write(inner, `${inner}/work`);
  box.git(main, 'worktree', 'remove', '--force', inner);
  assert.equal((await session.write(main, `${main}/x`))?.decision, 'deny');
});

test('a session that removes its own worktree is free', async (t) => {
  const { main, session } = await withWork(t);
  assert.equal(await session.run(main, 'git worktree remove trees/inner'), undefined);
  assert.equal(await session.write(main, `${main}/x`), undefined);
});

async function emptied(t, prune = true) {
  const found = await withWork(t);
  for (const name of fs.readdirSync(found.inner)) fs.rmSync(`${found.inner}/${name}`, { recursive: true });
  if (prune) found.box.git(found.main, 'worktree', 'prune');
  return found;
}

test('git in the folder of a pruned worktree is always refused, even once the binding has ended', async (t) => {
  const { box, main, inner, session } = await emptied(t);
  const refusals = async () => {
    for (const command of [
      'git checkout -b x',
      'git checkout -b x',
      'git reset --hard',
      'git merge inner',
      'touch f',
    ])
      assert.match((await session.run(inner, command))?.reason, /has been removed/, command);
  };
  await refusals();
  assert.ok(await session.run(inner, `cd ${main} && touch x`));
  assert.equal(await session.run(inner, `cd ${main} && touch x`), undefined);
  await refusals();
  assert.equal(box.git(main, 'branch', '--show-current'), 'main');
});

for (const prune of [true, false]) {
  test(`the offered command makes an emptied worktree again, ${prune ? 'pruned' : 'still listed'}`, async (t) => {
    const { box, inner, session } = await emptied(t, prune);
    const { reason } = await session.run(inner, 'git reset --hard');
    assert.equal(await session.run(inner, offered(reason, 'committed there: ')), undefined);
    assert.equal(box.read(`${inner}/work`), 'x\n');
    assert.equal(await session.run(inner, 'git checkout -b x'), undefined);
  });
}

test('the command that is named for the user frees a session in that folder', async (t) => {
  const { box, inner, session } = await emptied(t);
  const { reason } = await session.run(inner, 'git checkout -b x');
  assert.equal((await box.run('sh', ['-c', offered(reason, 'free it: ')])).status, 0);
  assert.equal(await session.run(inner, 'git checkout -b x'), undefined);
});

test('git in that folder is refused even if the guard cannot run git', async (t) => {
  const { box, inner } = await emptied(t);
  const call = {
    session_id: 's1',
    cwd: inner,
    tool_name: 'Bash',
    tool_input: { command: 'git reset --hard' },
  };
  const { reply } = await box.hook('pre-shell', call, { env: { PATH: box.folder('empty') } });
  assert.equal(reply.hookSpecificOutput?.permissionDecision, 'deny', JSON.stringify(reply));
});

test("the first write in main is still refused once the worktree's sessions were carried there", async (t) => {
  const { box, main, inner, session } = await withWork(t);
  const { transcript } = claudeSession(box, inner);
  await box.ok(['init'], { cwd: main });
  box.git(main, 'worktree', 'remove', inner);
  await box.ok(['carry', '--apply'], { cwd: main });
  assert.ok(!fs.existsSync(transcript));
  assert.match((await session.write(main, `${main}/x`))?.reason ?? '', /no longer there/);
});

/** As an import leaves a session whose branch no checkout has. */
async function imported(t) {
  const found = setUp(t);
  const { box, main } = found;
  const worktree = { path: main, name: '.git', origin: 'main', inferred: true, branch: 'feat' } as const;
  await storeBinding(box.root, { sessionId: 's1' }, { project: main, worktree });
  return found;
}

test('a session whose branch is not here is refused once', async (t) => {
  const { main, session } = await imported(t);
  assert.match((await session.write(main, `${main}/x`)).reason, /branch feat, which .* is on main/);
  assert.equal(await session.write(main, `${main}/x`), undefined);
});

test('a branch that the remote has is offered, and the session goes on there', async (t) => {
  const { box, main, session } = await imported(t);
  box.git(main, 'remote', 'add', 'origin', box.path('remote'));
  box.git(main, 'update-ref', 'refs/remotes/origin/feat', 'HEAD');
  const { reason } = await session.write(main, `${main}/x`);
  assert.equal(await session.run(main, offered(reason, 'its branch: ')), undefined);
  assert.equal(box.git(main, 'branch', '--show-current'), 'feat');
  assert.equal(await session.write(main, `${main}/y`), undefined);
});

test('a worktree that the session made and worked in with one command is missed too', async (t) => {
  const { box, main, session } = setUp(t);
  await session.start(main);
  await session.run(main, 'git worktree add ../made && echo a > ../made/f');
  await session.run(main, 'cat ../made/f');
  box.git(main, 'worktree', 'remove', '--force', '../made');
  assert.match((await session.write(main, `${main}/x`))?.reason ?? '', /branch made.*no longer there/);
});
