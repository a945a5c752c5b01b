import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { claudeSessions } from '../../lib/agents/claude/sessions/scan.ts';
import { claudeEnv, claudeProgram } from '../support/claude.ts';
import { startMessagesApi } from '../support/messages-api.ts';
import { createSandbox, eventually } from '../support/sandbox.ts';
import { toolProgram } from '../support/tools.ts';

test('a background job is started again in the new folder, as it was in the old', async (t) => {
  if (process.platform !== 'linux') return t.skip('It needs bubblewrap.');
  const box = createSandbox(t);
  // The client's daemon keeps its sockets in /tmp whatever TMPDIR says. So it gets its own, and ends with the script.
  const apart = `--dev-bind / / --tmpfs /tmp --unshare-pid --proc /proc --die-with-parent`.split(' ');
  const claude = fs.realpathSync(claudeProgram);
  const inside = [...apart, '--bind', box.dir, box.dir, '--ro-bind', claude, claude];
  if ((await box.run(toolProgram('bwrap'), [...inside, 'true'])).status !== 0)
    return t.skip('bubblewrap cannot run here.');
  const api = await startMessagesApi({});
  t.after(() => api.close());
  const [app, shop] = [box.repo('app'), box.path('shop')];
  box.write(
    'home/.claude.json',
    JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ['dummy-key'] },
      projects: { [app]: { hasTrustDialogAccepted: true } },
    }),
  );
  const hook = { type: 'command', command: `pwd -P >>${box.write('starts', '')}` };
  box.write('home/.claude/settings.json', JSON.stringify({ hooks: { SessionStart: [{ hooks: [hook] }] } }));

  /** Runs the job until `isReady`, and gives the folder in which it started. */
  async function run(cwd: string, words: string, isReady = () => true) {
    box.write('starts', '');
    const script = `job() { ls ~/.claude/jobs | grep -v pins; }; "$0" ${words} </dev/null && read line; "$0" stop $(job)`;
    const { child, done, output } = box.start(toolProgram('bwrap'), [...inside, 'sh', '-c', script, claude], {
      cwd,
      env: claudeEnv(box, api.url),
    });
    await eventually(() => child.exitCode !== null || (box.read('starts') && isReady()), 'the job to start');
    child.stdin.end();
    await done;
    return box.read('starts').trim() || output.stderr;
  }
  const hasAnswered = () => {
    const [session] = claudeSessions(box.root);
    return session && box.read(session.transcript).includes('"type":"assistant"');
  };
  assert.equal(await run(app, '--bg Hello', hasAnswered), app);
  assert.equal(await run(app, 'respawn $(job)'), app);
  await box.ok(['mv', app, shop]);
  assert.equal(await run(shop, 'respawn $(job)'), shop);
});
