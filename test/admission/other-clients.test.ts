// A client that cannot ask the user, and has no id for a call.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { admitCommandEvent, recordOutcomeEvent } from '../../lib/admission/command-event.ts';
import { admitToolEvent } from '../../lib/admission/tool-event.ts';
import { listSlots } from '../../lib/ledger/review.ts';
import { createSandbox } from '../support/sandbox.ts';

const from = (cwd: string) =>
  ({
    caller: { sessionId: 's' },
    cwd,
    launchFolder: cwd,
    transcript: '',
    client: undefined,
    canAsk: false,
    install: 'settings',
  }) as const;

test('where the client cannot ask, an edit that the guard would ask about is refused', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { '.rootbound.json': '{"editGuard":{"mode":"ask"}}' });
  const edit = { ...from(box.worktree(main, 'tree')), kind: 'edit' as const, paths: ['own', '../app/x'] };
  assert.equal((await admitToolEvent(box.root, { ...edit, canAsk: true })).objection.decision, 'ask');
  const { objection } = await admitToolEvent(box.root, edit);
  assert.equal(objection.decision, 'deny');
  assert.match(objection.reason, /cannot ask/);
});

test('a command with no call id gets a slot, and its held retry is refused without taking one', async (t) => {
  const box = createSandbox(t);
  const folder = box.repo('app');
  const call = { ...from(folder), command: 'git push', folder, callId: undefined };
  const begin = async () =>
    (await admitCommandEvent(box.root, { ...call, kind: 'command' }, 'hook')).objection;
  for (const status of [0, 137]) {
    assert.equal(await begin(), undefined);
    await recordOutcomeEvent(box.root, { ...call, kind: 'outcome', outcome: { kind: 'finished', status } });
  }
  assert.equal((await begin()).decision, 'deny');
  assert.deepEqual(
    listSlots(box.root, {}).map(({ state }) => state),
    ['acknowledged', 'consumed'],
  );
});
