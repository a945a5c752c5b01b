import assert from 'node:assert/strict';
import { test } from 'node:test';
import { boundWorktree } from '../../lib/guard/binding.ts';
import { actAs } from '../support/callers.ts';
import { setUp } from './set-up.ts';

const AGAIN = /make the same call again/;

async function fromMain(t) {
  const found = setUp(t);
  await found.session.start(found.main);
  await found.session.write(found.main, `${found.inner}/work`);
  return found;
}

test('a session from main is bound by a change to a worktree, wherever it stands, and by nothing else', async (t) => {
  const { box, main, inner, outer } = setUp(t, { '.env.example': '' });
  const cases: [string, string | undefined, string?][] = [
    ['cd trees/inner && echo a > f', inner],
    [`echo a > ${outer}/f`, outer],
    ['echo a > g', outer, outer],
    ['git -C ../app-2 commit --allow-empty -m x', outer],
    ['git -C ../app-2 merge main', outer],
    ['cd ../app-2 && git commit --allow-empty -m y && git -C ../app merge app-2', outer],
    ['git worktree add ../made && cd ../made && echo a > f', box.path('made')],
    ['git worktree add ../new && echo K=1 > ../new/.env && echo a > ../new/x.db', undefined],
    ['git worktree remove --force ../new', undefined],
    ['echo K=1 > trees/inner/.env.local', undefined],
    ['mkdir trees/inner/empty; ln -s ../../node_modules trees/inner/node_modules', undefined],
    ['cd trees/inner && git log && cat src/a.txt', undefined],
    ['for w in trees/inner ../app-2; do git -C $w commit --allow-empty -m both; done', undefined],
    ['touch trees/inner/both both', undefined],
    ['echo K=1 > .env; echo a > trees/inner/h', inner],
    ['echo a > trees/inner/i; echo K=2 > .env', inner],
    ['touch slip && mv slip ../app-2/', outer],
    ['echo K= >> trees/inner/.env.example', inner],
  ];
  for (const [index, [command, bound, folder = main]] of cases.entries()) {
    const session = actAs(box, `s${index}`);
    await session.start(main);
    assert.equal(await session.judge(main, command, { folder }), undefined, command);
    assert.equal((await box.run('bash', ['-c', command], { cwd: folder })).status, 0, command);
    assert.equal(boundWorktree(box.root, { sessionId: `s${index}` }, main)?.path, bound, command);
  }
});

test('a session from main that only stands in a worktree may write in main', async (t) => {
  const { main, inner, session } = setUp(t);
  await session.start(main);
  assert.equal(await session.write(inner, `${main}/x`), undefined);
});

test('its first write in main is refused with what was meant, and the repeat ends the binding', async (t) => {
  const { main, inner, session } = await fromMain(t);
  const { reason } = await session.run(main, 'echo x > x');
  assert.ok(reason.includes(`You probably meant: cd ${inner} && echo x > x`), reason);
  assert.match(reason, AGAIN);
  assert.equal(await session.run(main, 'echo x > x'), undefined);
  assert.equal(await session.write(main, `${main}/y`), undefined);
});

test('a repeat in another worktree moves the binding', async (t) => {
  const { main, outer, session } = await fromMain(t);
  assert.match((await session.write(main, `${outer}/x`)).reason, AGAIN);
  assert.equal(await session.write(main, `${outer}/x`), undefined);
  assert.equal(await session.heldTo(main), outer);
});

test('two hooks that see one call agree, on the refusal and on the repeat', async (t) => {
  const { main, session } = await fromMain(t);
  const decisions = [];
  for (const callId of ['one', 'one', 'two', 'two'])
    decisions.push((await session.judge(main, 'touch trees/inner/y x', { callId }))?.decision);
  assert.deepEqual(decisions, ['deny', 'deny', undefined, undefined]);
});

test('another edit of the same file is no repeat', async (t) => {
  const { main, session } = await fromMain(t);
  const decisions = [];
  for (const [callId, input] of ['a', 'b', 'c', 'a'].entries()) {
    const edit = { kind: 'edit', paths: [`${main}/x`], input, callId: `call${callId}` };
    decisions.push((await session.tool(main, edit)).objection?.decision);
  }
  assert.deepEqual(decisions, ['deny', 'deny', 'deny', undefined]);
});

test("a subagent's repeat frees the subagent alone", async (t) => {
  const { box, main, inner, session } = await fromMain(t);
  const helper = actAs(box, 's1', 'a');
  assert.match((await helper.write(main, `${main}/x`)).reason, AGAIN);
  assert.equal(await helper.write(main, `${main}/x`), undefined);
  assert.equal(await session.heldTo(main), inner);
});

test('where the user is asked, a repeat is asked about again', async (t) => {
  const { box, main, session } = await fromMain(t);
  box.write(`${main}/.rootbound.json`, '{"editGuard": {"mode": "ask"}}');
  for (const _ of [1, 2]) assert.equal((await session.write(main, `${main}/x`))?.decision, 'ask');
});

test('the second hook of a call that takes work from main to a worktree lets it through', async (t) => {
  const { main, inner, session } = setUp(t);
  await session.start(main);
  for (const _ of [1, 2])
    assert.equal(await session.judge(main, 'mv src/a.txt trees/inner/b.txt', { callId: 'one' }), undefined);
  assert.equal(await session.heldTo(main), inner);
});

test('a slip is refused again after more work in the worktree', async (t) => {
  const { main, inner, session } = await fromMain(t);
  await session.run(main, 'git add -A');
  await session.write(main, `${inner}/more`);
  assert.match((await session.run(main, 'git add -A')).reason, AGAIN);
});

test('a fork of a fork that never wrote has the binding of the first session', async (t) => {
  const { box, main, inner } = await fromMain(t);
  for (const [sessionId, requestSessionId] of [
    ['s2', 's1'],
    ['s3', 's2'],
  ]) {
    const transcript_path = box.write(sessionId, `${JSON.stringify({ sessionId, requestSessionId })}\n`);
    await box.hook('session-start', { session_id: sessionId, cwd: main, source: 'fork', transcript_path });
  }
  assert.equal(await actAs(box, 's3').heldTo(main), inner);
});

test('a call that is only put to the user binds nothing', async (t) => {
  const { main, inner, session } = setUp(t);
  await session.start(main);
  assert.equal((await session.write(main, `${inner}/.rootbound.json`)).decision, 'ask');
  assert.equal(await session.heldTo(main), undefined);
});

test('installing what the manifest lists binds nothing, and adding a package does', async (t) => {
  const { main, inner, session } = setUp(t, { 'package.json': '{}' });
  await session.start(main);
  await session.judge(main, 'cd trees/inner && git submodule update --init && npm install');
  assert.equal(await session.heldTo(main), undefined);
  await session.judge(main, 'cd trees/inner && npm install left-pad');
  assert.equal(await session.heldTo(main), inner);
});
