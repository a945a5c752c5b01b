import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { actAs } from '../support/callers.ts';
import { claudeSession } from '../support/stores.ts';
import { setUp } from './set-up.ts';

test('a change in a worktree binds, and the guards then hold wherever the session stands', async (t) => {
  const { box, main, inner, outer, session } = setUp(t);
  await session.write(inner, `${inner}/new`);
  for (const cwd of [main, `${main}/src`, box.folder('elsewhere'), box.repo('other')]) {
    const { decision, reason } = await session.write(cwd, `${main}/src/a.txt`);
    assert.equal(decision, 'deny');
    assert.ok(reason.includes(`You probably meant ${inner}/src/a.txt`), reason);
    assert.ok(reason.endsWith(` bind ${main} --session s1`), reason);
  }
  assert.match((await session.run(main, 'git commit --allow-empty -m x')).reason, /commits there/);
  assert.ok(await session.write(main, `${outer}/new`));
  for (const path of [`${inner}/more`, `${main}/.env`, box.path('other/file')])
    assert.equal(await session.write(main, path), undefined);
  assert.equal(await session.run(main, 'git log -1 && cat src/a.txt'), undefined);

  const byCommand = actAs(box, 's2');
  await byCommand.run(outer, 'echo x > new');
  assert.equal(await byCommand.heldTo(main), outer);
});

test('a look, or a refused call, binds nothing', async (t) => {
  const { box, main, inner, session } = setUp(t);
  await session.run(inner, `git status; git diff > ${box.path('saved.diff')}; cat src/a.txt; git fetch`);
  await session.write(inner, box.path('note'));
  assert.ok(await session.run(inner, `touch here ${main}/there`));
  await session.start(inner, 'compacted', main);
  assert.equal(await session.heldTo(main), undefined);
});

test('a subagent with a worktree of its own is bound to that, and its parent is not', async (t) => {
  const { box, main, outer, session } = setUp(t);
  const isolated = actAs(box, 's1', 'a');
  await session.start(main);
  await isolated.start(outer, undefined, main);
  assert.deepEqual([await session.heldTo(main), await isolated.heldTo(main)], [undefined, outer]);
  assert.match((await isolated.write(main, `${main}/x`)).reason, /--session '?s1\+a'?$/);
});

test("any other subagent has its parent's binding, for as long as the parent has", async (t) => {
  const { box, main, inner, session } = setUp(t);
  const helpers = [actAs(box, 's1', 'a'), actAs(box, 's1', 'b')];
  const held = () => Promise.all(helpers.map((helper) => helper.heldTo(main)));
  await session.start(inner);
  await helpers[0].start(main);
  await helpers[1].start(inner);
  assert.deepEqual(await held(), [inner, inner]);
  assert.match((await helpers[0].write(main, `${main}/x`)).reason, /--session s1$/);
  await box.ok(['bind', main, '--session', 's1']);
  assert.deepEqual(await held(), [undefined, undefined]);
});

test('a firm binding is not moved by a look into a sibling, nor lifted by a repeat', async (t) => {
  const { main, inner, outer, session } = setUp(t);
  await session.start(inner);
  assert.equal(await session.write(outer, `${inner}/own`), undefined);
  for (const path of [`${outer}/x`, `${outer}/x`, `${main}/x`, `${main}/x`])
    assert.match(
      (await session.write(outer, path)).reason,
      new RegExp(`meant ${inner}/x\n[^]* bind ${main} --session s1$`),
    );
});

test('`bind MAIN` frees a session that stands in its worktree, until it next writes there', async (t) => {
  const { box, main, inner, session } = setUp(t);
  await session.start(inner);
  await box.ok(['bind', main, '--session', 's1']);
  await session.start(inner, 'resumed');
  assert.equal(await session.write(inner, `${main}/x`), undefined);
  await session.write(inner, `${inner}/x`);
  for (const _ of [1, 2]) assert.equal((await session.write(inner, `${main}/y`))?.decision, 'deny');
});

test('a binding of release 0.2.0 is firm', async (t) => {
  const { box, main, inner, session } = setUp(t);
  const line = { version: 1, project: main, worktree: 'trees/inner', name: 'inner', origin: 'main' };
  box.write(`${box.config}/rootbound/bindings/s1`, `${JSON.stringify(line)}\n`);
  for (const _ of [1, 2]) assert.ok((await session.write(main, `${main}/x`)).reason.includes(`${inner}/x`));
});

for (const asideCommand of [
  'true',
  'touch new; git stash -u',
  'touch new; git add new; git commit -m New; git checkout --detach main',
  'touch new; git add new; git commit -m New; git reset --hard main',
  'touch a; git add a; git commit -m A; git -C ../.. merge inner; touch new; git stash -u',
  'touch a; git add a; git commit -m A; git checkout -b b main; touch b; git add b; git commit -m B; git -C ../.. merge b',
]) {
  test(`work has not landed after: ${asideCommand}`, async (t) => {
    const { main, inner, session } = setUp(t);
    await session.start(inner, 'entered', main);
    assert.equal(await session.run(inner, asideCommand), undefined);
    assert.equal(await session.heldTo(main), inner);
  });
}

test('it ends on leaving, and follows a worktree that git moves', async (t) => {
  const { box, main, inner, outer, session } = setUp(t);
  box.write(`${inner}/unsaved`, '');
  await session.start(inner, 'entered', main);
  assert.equal(await session.heldTo(main), inner);
  await session.start(main, 'exited');
  assert.equal(await session.heldTo(main), undefined);

  await session.start(outer);
  box.git(main, 'worktree', 'move', outer, box.path('moved'));
  assert.equal(await session.heldTo(main), box.path('moved'));
});

const LANDINGS = {
  merge: 'git merge --no-edit inner',
  squash: 'git merge --squash inner && git commit -m Squashed',
  picks: 'git cherry-pick inner~ inner',
};

for (const [name, landing] of Object.entries(LANDINGS)) {
  test(`a session from main is free after a ${name} with nothing left over, and no other is`, async (t) => {
    const { box, main, inner, session } = setUp(t);
    const native = actAs(box, 's2');
    await native.start(inner);
    box.git(main, 'commit', '--allow-empty', '--message', 'Meanwhile');
    await session.run(inner, 'for n in one two; do echo $n > $n; git add $n; git commit -m $n; done');
    assert.equal(await session.heldTo(main), inner);
    box.write(`${inner}/untracked`, '');
    assert.equal(await session.run(main, landing), undefined);
    assert.equal(box.read(`${main}/two`), 'two\n');
    assert.equal(await session.heldTo(main), inner);
    fs.renameSync(`${inner}/untracked`, `${inner}/.env`);
    assert.equal(await session.write(main, `${main}/two`), undefined);
    box.write(`${inner}/another's`, '');
    assert.deepEqual([await session.heldTo(main), await native.heldTo(main)], [undefined, inner]);
  });
}

test('a bound session may resolve the conflicts of its merge, and change nothing else', async (t) => {
  const { box, main, inner, session } = setUp(t);
  box.write(`${main}/src/a.txt`, 'theirs\n');
  box.git(main, 'commit', '--all', '--message', 'Theirs');
  await session.run(inner, 'echo ours > src/a.txt; git commit -am Ours');
  assert.equal(await session.run(main, 'git merge inner'), undefined);
  assert.ok(await session.write(main, `${main}/other`));
  assert.equal(await session.write(main, `${main}/src/a.txt`), undefined);
  assert.equal(await session.run(main, 'git add src/a.txt'), undefined);
  assert.equal(await session.write(main, `${main}/src/a.txt`), undefined);
  assert.equal(await session.run(main, 'git commit -a --no-edit'), undefined);
  assert.equal(await session.write(main, `${main}/other`), undefined);
});

test('the settings apply to a bound session too', async (t) => {
  const { box, main, inner, session } = setUp(t);
  await session.start(inner);
  for (const [mode, decision] of [['ask', 'ask'], ['off']]) {
    box.write(`${main}/.rootbound.json`, JSON.stringify({ editGuard: { mode } }));
    assert.equal((await session.write(main, `${main}/x`))?.decision, decision);
  }
});

test('a session from before init is bound by its transcript when it is resumed in main', async (t) => {
  const { box, main, outer } = setUp(t);
  const { id } = claudeSession(box, `${outer}/src`);
  const session = actAs(box, id);
  const { notice, context } = await session.start(main, 'resumed');
  assert.equal(context, notice);
  for (const part of [outer, ` resume ${id}\n`, ` bind ${main} --session ${id}`])
    assert.ok(notice.includes(part), notice);
  assert.equal(await session.heldTo(main), outer);
  await box.ok(['bind', main, '--session', id]);
  assert.deepEqual(await session.start(main, 'resumed'), {});
  assert.equal(await session.heldTo(main), undefined);
});

test('`bind` shows and changes a binding, and says what is wrong with its input', async (t) => {
  const { box, main, inner, outer } = setUp(t);
  const { id } = claudeSession(box, main);
  const session = actAs(box, id);
  assert.match(await box.ok(['bind'], { cwd: main }), /^No session/);
  await box.ok(['bind', '../../app-2/src', '--session', id.slice(0, 6)], { cwd: `${main}/src` });
  // Nothing has been done there yet, so nothing can have landed.
  assert.equal(await session.heldTo(main), outer);
  assert.deepEqual(await box.json(['bind'], { cwd: inner }), [{ session: id, worktree: outer }]);
  const asAgent = { cwd: main, env: { CLAUDE_CODE_SESSION_ID: id } };
  assert.equal(await box.ok(['bind'], asAgent), `Session ${id} is bound to ${outer}.\n`);
  for (const [words, message] of [
    [[main], /--session ID/],
    [[box.home, '--session', id], /is not a checkout/],
    [[main, '--session', '../x'], /No session has the id/],
  ]) {
    const { status, stderr } = await box.rootbound(['bind', ...words], { cwd: main });
    assert.notEqual(status, 0);
    assert.match(stderr, message);
  }
  assert.deepEqual(await box.json(['bind', '.'], asAgent), { session: id, worktree: null });
  assert.equal(await session.heldTo(main), undefined);
});

test('the user is asked when the agent would change a binding, and only then', async (t) => {
  const { main, inner, session } = setUp(t);
  for (const cwd of [main, inner]) assert.equal((await session.run(cwd, 'rootbound bind .')).decision, 'ask');
  for (const command of [
    '~/.claude/rootbound/bin/rootbound bind /app --session s1',
    'cd src && npx -y rootbound@latest --root /r bind "$PWD" | cat',
    'node /x/bin/rootbound bind --session=s1 -- ..',
    'pnpm dlx github:someone/rootbound#main -C /app bind .',
    'rootbound uninstall',
    `bash -c 'rootbound "bi"nd /app'`,
  ])
    assert.equal((await session.judge(main, command))?.decision, 'ask', command);
  for (const command of [
    'rootbound bind',
    'rootbound bind --session s1 --json -C /app',
    'rootbound bind . --help',
    'rootbound sessions bind port',
    'rg rootbound bind docs',
    'git commit -m "rootbound bind /app"',
  ])
    assert.equal(await session.judge(main, command), undefined, command);
});

test('a binding lasts as long as its transcript', async (t) => {
  const { box, main, inner } = setUp(t);
  const { id, transcript } = claudeSession(box, inner);
  const callers = [actAs(box, id), actAs(box, id, 'a')];
  const held = () => Promise.all(callers.map((caller) => caller.heldTo(main)));
  for (const caller of callers) await caller.start(inner);
  await box.ok(['prune', '--older-than', '0s']);
  assert.deepEqual(await held(), [inner, inner]);
  fs.rmSync(transcript);
  await box.ok(['prune']);
  assert.deepEqual(await held(), [undefined, undefined]);
});

test('a damaged binding is a warning that names the file, and stops no work in main', async (t) => {
  const { box, main } = setUp(t);
  const file = box.write(`${box.config}/rootbound/bindings/s1`, '{"version":1,"pro');
  const call = { session_id: 's1', cwd: main, tool_name: 'Write', tool_input: { file_path: `${main}/x` } };
  const { reply } = await box.hook('pre-tool-use', call);
  assert.ok(reply.systemMessage.includes(file));
  assert.equal(reply.hookSpecificOutput?.permissionDecision, undefined);
});

test('`bind MAIN` frees a session from before init, which is then bound as firmly as before', async (t) => {
  const { box, main, inner, session } = setUp(t);
  const call = { session_id: 's1', cwd: inner, tool_name: 'Write', tool_input: { file_path: `${main}/x` } };
  await box.hook('pre-tool-use', call);
  await box.ok(['bind', main, '--session', 's1']);
  assert.equal(await session.write(inner, `${main}/x`), undefined);
  await session.write(inner, `${inner}/x`);
  for (const _ of [1, 2]) assert.equal((await session.write(inner, `${main}/y`))?.decision, 'deny');
});
