// Standing in a worktree is not working in it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { actAs } from '../support/callers.ts';
import { setUp } from './set-up.ts';

async function fromMain(t) {
  const found = setUp(t);
  await found.session.start(found.main);
  return found;
}

for (const command of ['cd trees/inner', 'git worktree list; cd "trees/inner" && pwd']) {
  test(`a session that has gone to a worktree is refused once in main: ${command}`, async (t) => {
    const { main, inner, session } = await fromMain(t);
    await session.run(main, command);
    await session.run(inner, 'cd src && ls');
    assert.ok((await session.write(inner, `${main}/x`)).reason.includes(`meant ${inner}/x`));
    for (const name of ['x', 'y']) assert.equal(await session.write(inner, `${main}/${name}`), undefined);
  });
}

test('a look leaves it free, even after an earlier stay', async (t) => {
  const { main, inner, session } = await fromMain(t);
  await session.run(main, 'cd trees/inner');
  await session.run(inner, 'cd ../.. && ls');
  await session.run(main, 'cd trees/inner && git log');
  assert.equal(await session.write(inner, `${main}/x`), undefined);
});

test('setting up the worktree that it has gone to binds nothing', async (t) => {
  const { main, inner, session } = await fromMain(t);
  await session.run(main, 'cd trees/inner');
  await session.write(inner, `${inner}/.env`);
  assert.equal(await session.heldTo(main), undefined);
});

test("a subagent that looks into a sibling keeps its parent's binding", async (t) => {
  const { box, inner, outer, session } = setUp(t);
  const helper = actAs(box, 's1', 'a');
  await session.start(inner);
  await helper.start(inner);
  assert.equal(await helper.write(outer, `${inner}/own`), undefined);
  assert.equal((await helper.write(outer, `${outer}/x`))?.decision, 'deny');
});

test('entering another worktree and leaving it leads back to the one that the session started in', async (t) => {
  const { main, inner, outer, session } = setUp(t);
  await session.start(inner);
  // Each is reported twice, as with the plugin beside `init`.
  for (const _ of [1, 2]) await session.start(outer, 'entered', inner);
  assert.equal(await session.heldTo(main), outer);
  for (const _ of [1, 2]) await session.start(main, 'exited', inner);
  assert.equal(await session.heldTo(main), inner);
});

test('work that had landed before a session entered does not free it', async (t) => {
  const { box, main, inner, session } = setUp(t);
  box.git(inner, 'commit', '--allow-empty', '--message', 'Earlier');
  box.git(main, 'merge', 'inner');
  await session.start(inner, 'entered', main);
  assert.equal(await session.heldTo(main), inner);
});

test('a session that enters to land earlier work is free once it has', async (t) => {
  const { main, inner, session, box } = setUp(t);
  await box.run('sh', ['-c', 'touch work && git add work && git commit -m Earlier'], { cwd: inner });
  await session.start(inner, 'entered', main);
  await session.run(main, 'git merge inner');
  assert.equal(await session.heldTo(main), undefined);
});
