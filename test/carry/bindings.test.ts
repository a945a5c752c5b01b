import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { actAs } from '../support/callers.ts';
import { twoMachines } from '../support/machines.ts';
import { createSandbox, type Sandbox } from '../support/sandbox.ts';
import { claudeSession, codexSession, startSession } from '../support/stores.ts';

/** A session of main that has worked in a worktree, and left work there. */
async function boundSession(box: Sandbox, app: string, worktree: string, make = claudeSession) {
  const stored = make(box, app);
  if (make === claudeSession) await startSession(box, stored);
  const session = actAs(box, stored.id);
  await session.run(worktree, `echo ${stored.id} >> work; git add work; git commit -m Work`);
  return { ...session, id: stored.id };
}

async function setUp(t) {
  const box = createSandbox(t);
  const app = box.repo('app', { '.gitignore': 'trees\n' });
  const [near, far] = [box.worktree(app, 'app/trees/near'), box.worktree(app, 'far')];
  const [inside, outside] = [await boundSession(box, app, near), await boundSession(box, app, far)];
  const held = async (main: string) => [await inside.heldTo(main), await outside.heldTo(main)];
  return { box, app, near, far, inside, held, to: box.path('new place') };
}

test('bindings follow a move, the move of a worktree, and the undo of each', async (t) => {
  const { box, app, near, far, held, to } = await setUp(t);
  await box.ok(['mv', app, to]);
  assert.deepEqual(await held(to), [`${to}/trees/near`, far]);
  await box.ok(['mv', far, box.path('farther')]);
  assert.deepEqual(await held(to), [`${to}/trees/near`, box.path('farther')]);
  await box.ok(['undo', '-C', box.path('farther')]);
  await box.ok(['undo', '-C', to]);
  assert.deepEqual(await held(app), [near, far]);
});

test('after a plain mv they follow the repair, and those of a newcomer at the old path stay', async (t) => {
  const { box, app, far, held, to } = await setUp(t);
  fs.renameSync(app, to);
  box.repo('app');
  const theirs = box.worktree(app, 'theirs');
  const newcomer = await boundSession(box, app, theirs);
  await box.ok(['carry', '--apply', '-C', to]);
  assert.deepEqual(await held(to), [`${to}/trees/near`, far]);
  assert.equal(await newcomer.heldTo(app), theirs);
  assert.deepEqual((await box.json(['carry', '-C', to])).changes, []);
});

test('a copy’s sessions have bindings of their own, under a new id too', async (t) => {
  const { box, app, near, far, inside, held, to } = await setUp(t);
  const thread = await boundSession(box, app, near, codexSession);
  const before = fs.readdirSync(`${box.config}/rootbound/bindings`);
  await box.ok(['cp', app, to]);
  assert.deepEqual(await held(to), [`${to}/trees/near`, undefined]);
  assert.deepEqual(await held(app), [near, far]);
  const { id } = (await box.json(['sessions', '-C', to])).find(({ agent }) => agent === 'codex');
  assert.notEqual(id, thread.id);
  assert.equal(await actAs(box, id).heldTo(to), `${to}/trees/near`);
  await box.ok(['bind', to, '--session', inside.id]);
  assert.deepEqual([await inside.heldTo(to), await inside.heldTo(app)], [undefined, near]);
  await box.ok(['undo', '-C', to]);
  assert.deepEqual(fs.readdirSync(`${box.config}/rootbound/bindings`), before);
  assert.deepEqual(await held(app), [near, far]);
});

test('a removed worktree’s sessions come home unbound, whatever is made there later', async (t) => {
  const { box, app, near } = await setUp(t);
  const stored = claudeSession(box, near);
  await startSession(box, stored);
  box.git(app, 'worktree', 'remove', near);
  await box.ok(['carry', '--apply', '-C', app]);
  box.git(app, 'worktree', 'add', '--quiet', near, 'near');
  assert.equal(await actAs(box, stored.id).heldTo(app), undefined);
  await box.ok(['undo', '-C', app]);
  assert.equal(await actAs(box, stored.id).heldTo(app), near);
});

test('a binding travels in a bundle, as does its end, and an undo takes it back', async (t) => {
  const { desktop, laptop, send } = twoMachines(t);
  const [app, clone] = [desktop.project, laptop.project];
  const far = desktop.worktree(app, 'far');
  const { id } = await boundSession(desktop, app, far);
  await actAs(desktop, id, 'helper').start(far, 'entered');
  const freed = claudeSession(desktop, far);
  await desktop.ok(['bind', app, '--session', freed.id]);
  laptop.git(clone, 'fetch', '--quiet');
  // git names the new worktree "far1", since this one has taken its name.
  laptop.git(clone, 'worktree', 'add', '--quiet', '--detach', laptop.path('far'));

  await send(desktop, laptop);
  const made = join(clone, '.claude/worktrees/far');
  assert.equal(await actAs(laptop, id).heldTo(clone), made);
  assert.equal(await actAs(laptop, id, 'helper').heldTo(clone), made);
  assert.deepEqual(await actAs(laptop, freed.id).start(clone, 'resumed'), {});
  assert.deepEqual((await send(desktop, laptop)).changes, []);
  await laptop.ok(['undo', '-C', clone]);
  assert.deepEqual(fs.readdirSync(`${laptop.config}/rootbound/bindings`), []);
});
