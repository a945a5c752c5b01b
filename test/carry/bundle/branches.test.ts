// An imported session goes where its branch is.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { actAs } from '../../support/callers.ts';
import { sendOver, sessionsOf } from '../../support/carries.ts';
import { twoMachines } from '../../support/machines.ts';
import { claudeMessage, claudeSession, codexSession, jsonLines, piSession } from '../../support/stores.ts';

const onBranch = (cwd: string, gitBranch: string) =>
  jsonLines([{ ...claudeMessage('id', cwd, 'More'), gitBranch }]);

const foldersOn = (box) => Object.fromEntries(sessionsOf(box, box.project).map(({ id, cwd }) => [id, cwd]));

function laptopOnFeat(t) {
  const { desktop, laptop } = twoMachines(t);
  const feat = desktop.worktree(desktop.project, 'feat');
  laptop.git(laptop.project, 'fetch', '--quiet');
  laptop.git(laptop.project, 'checkout', '--quiet', 'feat');
  return { desktop, laptop, feat };
}

test("a worktree's session comes back to it from a laptop whose only checkout has its branch", async (t) => {
  const { desktop, laptop, feat } = laptopOnFeat(t);
  const { id } = claudeSession(desktop, feat, { enteredFrom: desktop.project });
  await sendOver(desktop, laptop);
  const [{ transcript, cwd }] = sessionsOf(laptop, laptop.project);
  assert.equal(await actAs(laptop, id).write(cwd, join(cwd, 'a.txt')), undefined);
  fs.appendFileSync(transcript, onBranch(cwd, 'feat'));
  assert.equal((await sendOver(laptop, desktop)).counts.extended, 1);
  assert.deepEqual(foldersOn(desktop), { [id]: feat });
});

test('sessions that began in a main checkout go to the checkouts that have their branches', async (t) => {
  const { desktop, laptop, feat } = laptopOnFeat(t);
  const clone = laptop.project;
  const earlier = claudeSession(laptop, clone);
  const later = [
    claudeSession(laptop, clone, { rest: onBranch(clone, 'feat') }),
    piSession(laptop, clone),
    codexSession(laptop, clone),
  ];
  await sendOver(laptop, desktop);
  assert.deepEqual(foldersOn(desktop), {
    [earlier.id]: desktop.project,
    ...Object.fromEntries(later.map(({ id }) => [id, feat])),
  });
});

for (const place of ['a worktree', 'the main checkout']) {
  test(`a session of ${place} whose branch is not here is refused its first write, and only that`, async (t) => {
    const { desktop, laptop } = twoMachines(t);
    const [app, clone] = [desktop.project, laptop.project];
    const cwd = place === 'a worktree' ? desktop.worktree(app, 'feat') : app;
    if (cwd === app) desktop.git(app, 'checkout', '--quiet', '-b', 'feat');
    const { id } = claudeSession(desktop, cwd, { rest: onBranch(cwd, 'feat') });
    await sendOver(desktop, laptop);
    const session = actAs(laptop, id);
    await session.start(clone, 'resumed');
    assert.match(
      (await session.write(clone, join(clone, 'a.txt')))?.reason ?? '',
      /worked on the branch feat, which is not checked out: .* is on main/,
    );
    for (const name of ['a.txt', 'b.txt'])
      assert.equal(await session.write(clone, join(clone, name)), undefined);
  });
}

test('an import ends in a sentence', async (t) => {
  const { desktop, laptop, pack } = twoMachines(t);
  for (const write of [claudeSession, claudeSession, piSession]) write(desktop, desktop.project);
  const printed = await laptop.ok(['import', await pack(desktop), '-C', laptop.project]);
  assert.match(
    printed,
    /\nImported 3 sessions \(2 of claude and 1 of pi\)\. Continue the newest with `.*resume.*`\.\n$/,
  );
});

test('a binding that a laptop ends for lack of the worktree still holds when the session comes back', async (t) => {
  const { desktop, laptop } = twoMachines(t);
  const feat = desktop.worktree(desktop.project, 'feat');
  const { id } = claudeSession(desktop, feat);
  await actAs(desktop, id).start(feat);
  await sendOver(desktop, laptop);
  const [{ transcript, cwd }] = sessionsOf(laptop, laptop.project);
  const write = () => actAs(laptop, id).write(cwd, join(cwd, 'a.txt'));
  assert.deepEqual([(await write())?.decision, await write()], ['deny', undefined]);
  fs.appendFileSync(transcript, onBranch(cwd, 'main'));
  await sendOver(laptop, desktop);
  assert.deepEqual(
    [foldersOn(desktop), await actAs(desktop, id).heldTo(desktop.project)],
    [{ [id]: feat }, feat],
  );
});
