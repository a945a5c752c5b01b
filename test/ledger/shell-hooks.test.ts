import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { ledgerFile } from '../../lib/ledger/table.ts';
import { createSandbox } from '../support/sandbox.ts';

function setUp(t) {
  const box = createSandbox(t);
  const usual = { session_id: 's', cwd: box.repo('app'), tool_name: 'Bash', tool_use_id: 'a' };
  const hook = async (name, command, more = {}) =>
    (await box.hook(name, { ...usual, tool_input: { command }, ...more })).reply;
  return { box, hook };
}

test('a slot that cannot be committed denies, while other commands never touch the ledger', async (t) => {
  const { box, hook } = setUp(t);
  assert.deepEqual(await hook('pre-shell', 'git status'), {});
  assert.ok(!fs.existsSync(ledgerFile(box.root)));
  box.write(ledgerFile(box.root), 'not a database');
  const { hookSpecificOutput: answer } = await hook('pre-shell', 'git push');
  assert.equal(answer.permissionDecision, 'deny');
  assert.match(answer.permissionDecisionReason, /UNKNOWN.*coordination\.sqlite3/);
});

test('a broken config warns, and leaves the default rules in force', async (t) => {
  const { box, hook } = setUp(t);
  box.write('app/.rootbound.json', '{');
  assert.match((await hook('pre-shell', 'git push')).systemMessage, /not valid JSON/);
  assert.equal((await box.json(['slots']))[0].tool, 'git push');
});

test('an interrupt and a detached command stay UNKNOWN; a change of folder is acknowledged', async (t) => {
  const { box, hook } = setUp(t);
  for (const [command, ending] of Object.entries({
    'git push': { hook_event_name: 'PostToolUseFailure', is_interrupt: true, error: 'Exit code 1' },
    'git push &': { tool_response: {} },
    'cd .. && git push': { tool_response: {}, cwd: box.dir },
  })) {
    await hook('pre-shell', command);
    await hook('post-shell', command, ending);
  }
  const states = (await box.json(['slots'])).map(({ state }) => state);
  assert.deepEqual(states, ['consumed', 'consumed', 'acknowledged']);
});
