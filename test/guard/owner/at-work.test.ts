// pi holds no lock, so any process with its title stands in for it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { agents } from '../../../lib/agents/index.ts';
import { liveFinders } from '../../../lib/agents/live-clients.ts';
import { findCheckout } from '../../../lib/checkout/checkout.ts';
import { sessionsAtWork } from '../../../lib/guard/owner/at-work.ts';
import { runningSession } from '../../support/running.ts';
import { createSandbox, eventually } from '../../support/sandbox.ts';
import { claudeSession, piSession } from '../../support/stores.ts';

function withPi(t) {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  return {
    running: () => sessionsAtWork(box.root, findCheckout(cwd)).map(({ id }) => id),
    async startClient() {
      const script = "process.title = 'pi'; console.log('up'); setInterval(() => {}, 1e6)";
      const client = box.start(process.execPath, ['-e', script], { cwd });
      await eventually(() => client.output.stdout, 'the client to start');
      return client;
    },
    async startSession({ child: { pid } }) {
      const { id, transcript } = piSession(box, cwd);
      const { reply } = await box.hook(
        'session-start',
        { sessionId: id, cwd, pid },
        { args: ['--agent=pi'] },
      );
      fs.appendFileSync(transcript, '\n');
      return { id, told: reply.context };
    },
  };
}

test('a session that was killed is not taken for that of another client in its folder', async (t) => {
  const { running, startClient, startSession } = withPi(t);
  const [staying, killed] = [await startClient(), await startClient()];
  const [{ id }, second] = [await startSession(staying), await startSession(killed)];
  assert.deepEqual(running().sort(), [id, second.id].sort());
  killed.child.kill('SIGKILL');
  await killed.done;
  assert.deepEqual(running(), [id]);
});

test('a session has ended once its client has gone on to a new one', async (t) => {
  const { running, startClient, startSession } = withPi(t);
  const client = await startClient();
  await startSession(client);
  const { id, told } = await startSession(client);
  assert.deepEqual([running(), told], [[id], undefined]);
});

test('a session is told of another in its checkout once, and of one elsewhere never', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  const tree = box.worktree(main, 'tree');
  const other = await runningSession(box, main);
  const start = async ({ id, cwd }, source: string) =>
    (await box.hook('session-start', { hook_event_name: 'SessionStart', source, session_id: id, cwd })).reply;
  const beside = claudeSession(box, main);
  const { systemMessage, hookSpecificOutput } = await start(beside, 'startup');
  assert.ok(
    systemMessage.startsWith(`rootbound: another session is at work in ${main}: claude session ${other.id}`),
  );
  assert.equal(hookSpecificOutput.additionalContext, systemMessage);
  assert.deepEqual(
    [await start(beside, 'compact'), await start(claudeSession(box, tree), 'startup')],
    [{}, {}],
  );
});

test('the quick look for other clients asks every agent that has them', () => {
  assert.deepEqual(
    liveFinders,
    agents.flatMap(({ sessions }) => sessions.live ?? []),
  );
});
