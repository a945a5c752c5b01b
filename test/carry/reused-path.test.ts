// The path of a removed worktree can be taken for other work.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bringSessionsHome } from '../../lib/carry/automatic.ts';
import { registerCheckout } from '../../lib/sessions/register.ts';
import { repair, sessionsOf } from '../support/carries.ts';
import { createSandbox } from '../support/sandbox.ts';
import {
  codexSession,
  piSession,
  slugPath,
  userFiles,
  writeClaudeState,
  writeHistory,
} from '../support/stores.ts';

function afterBilling(t, makeOther: (box) => string) {
  const box = createSandbox(t);
  const app = box.repo('app');
  const billing = box.worktree(app, 'billing');
  registerCheckout(box.root, billing);
  box.git(app, 'worktree', 'remove', billing);
  const other = makeOther(box);
  const strangers = [codexSession(box, other), piSession(box, other)];
  for (const { transcript } of strangers) fs.utimesSync(transcript, new Date(), Date.now() / 1000 + 1);
  box.write(slugPath(box, other, 'memory/MEMORY.md'), 'Of the other\n');
  writeClaudeState(box, { [other]: {} });
  writeHistory(box, [other]);
  return { box, app, billing, other };
}

const OTHERS = {
  'a repository': (box) => box.repo('billing/api'),
  'a folder in a repository': (box) => box.folder(join(box.repo('billing/team/api'), 'src')),
  'a plain folder': (box) => join(box.write('billing/notes/todo.txt', ''), '..'),
};

for (const [what, make] of Object.entries(OTHERS)) {
  test(`${what} under a removed worktree's path keeps its sessions`, async (t) => {
    const { box, app } = afterBilling(t, make);
    const before = userFiles(box);
    assert.equal(await bringSessionsHome(box.root, app, { warn: assert.fail }), 0);
    assert.equal((await repair(box, app)).changed, 0);
    assert.deepEqual(userFiles(box), before);
  });
}

test("the worktree's own sessions still come home, without the other's memory and prompts", async (t) => {
  const { box, app, billing, other } = afterBilling(t, OTHERS['a repository']);
  const { id } = piSession(box, billing);
  await bringSessionsHome(box.root, app, { warn: assert.fail });
  assert.deepEqual(
    sessionsOf(box, app).flatMap((session) => (session.cwd === app ? session.id : [])),
    [id],
  );
  assert.equal(box.read(slugPath(box, other, 'memory/MEMORY.md')), 'Of the other\n');
  assert.equal(JSON.parse(box.read(join(box.config, 'history.jsonl'))).project, other);
});

test("the other's sessions are not listed as the project's", (t) => {
  const { box, app } = afterBilling(t, OTHERS['a repository']);
  assert.deepEqual(sessionsOf(box, app), []);
});
