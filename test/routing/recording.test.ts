import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readCallRecords } from '../../lib/store/call-records.ts';
import { readCwd, recordCwd, recordsFolder } from '../../lib/store/cwd-records.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { recordedCall } from './calls.ts';

const HOUR = 3600;

const mcpCall = (box, fields) =>
  box.hook(
    'pre-tool-use',
    {
      hook_event_name: 'PreToolUse',
      session_id: 's1',
      cwd: '/a',
      tool_name: 'mcp__x__y',
      tool_use_id: 't1',
      ...fields,
    },
    { env: { CLAUDE_PID: '77' } },
  );

function age(path, seconds) {
  const then = Date.now() / 1000 - seconds;
  if (fs.statSync(path).isDirectory())
    for (const name of fs.readdirSync(path)) age(join(path, name), seconds);
  fs.utimesSync(path, then, then);
}

test('the cwd is recorded privately, and replaced only on change', async (t) => {
  const box = createSandbox(t);
  const file = join(recordsFolder(box.root), 's1');
  assert.equal((await mcpCall(box, {})).stdout, '');
  const first = fs.statSync(file);
  assert.deepEqual([box.read(file), first.mode & 0o777], ['/a', 0o600]);
  assert.equal(fs.statSync(recordsFolder(box.root)).mode & 0o777, 0o700);
  await mcpCall(box, {});
  assert.equal(fs.statSync(file).mtimeMs, first.mtimeMs);
  assert.deepEqual(
    readCallRecords(box.root, 't1').map(({ client, cwd }) => [client, cwd]),
    [[77, '/a']],
  );
  await mcpCall(box, { cwd: '/b', tool_name: 'Write', tool_use_id: 't2' });
  assert.equal(box.read(file), '/b');
  assert.notEqual(fs.statSync(file).ino, first.ino);
  assert.deepEqual(readCallRecords(box.root, 't2'), []);
});

test("a subagent never flips its parent's record", async (t) => {
  const box = createSandbox(t);
  await mcpCall(box, {});
  await mcpCall(box, { agent_id: 'a1', cwd: '/sub' });
  await mcpCall(box, { agent_id: '../s1', cwd: '/bad' });
  assert.equal(readCwd(box.root, { sessionId: 's1' }), '/a');
  assert.equal(readCwd(box.root, { sessionId: 's1', agentId: 'a1' }), '/sub');
});

test('an id that is not a plain name writes nothing', async (t) => {
  const box = createSandbox(t);
  await mcpCall(box, {});
  const before = fingerprint(box.dir);
  for (const id of ['../../escape', '..', '', 'x'.repeat(300), 5]) {
    await Promise.all([mcpCall(box, { session_id: id }), mcpCall(box, { tool_use_id: id })]);
  }
  assert.deepEqual(fingerprint(box.dir), before);
});

test('prune drops session records after 7 days and call records after an hour, but not those at work', async (t) => {
  const box = createSandbox(t);
  const folder = recordsFolder(box.root);
  const ages = { old: 169, recent: 167, running: 169, used: 169, '@stale': 1.1, '@fresh': 0.9 };
  for (const [name, hours] of Object.entries(ages)) {
    if (name.startsWith('@')) recordedCall(box, '/a', {}, { id: name.slice(1) });
    else recordCwd(box.root, { sessionId: name }, '/a');
    age(join(folder, name), hours * HOUR);
  }
  recordCwd(box.root, { sessionId: 'used' }, '/a');
  box.write(join(box.config, 'sessions', `${process.pid}.json`), JSON.stringify({ sessionId: 'running' }));

  assert.match(await box.ok(['prune', '--dry-run']), /1 session record[^]*1 call record/);
  assert.equal(fs.readdirSync(folder).length, 6);
  const bare = { env: { PATH: undefined, SHELL: undefined, TMPDIR: undefined } };
  await box.ok(['prune'], bare);
  assert.deepEqual(fs.readdirSync(folder).sort(), ['@fresh', 'recent', 'running', 'used']);
  assert.equal(await box.ok(['prune'], bare), '');
  await box.ok(['prune', '--older-than', '30m']);
  assert.deepEqual(fs.readdirSync(folder).sort(), ['running', 'used']);
});

test('a call record is no use after an hour, even if nothing has pruned it', (t) => {
  const box = createSandbox(t);
  recordedCall(box, '/a', {}, { id: 'stale' });
  age(recordsFolder(box.root), 1.1 * HOUR);
  assert.deepEqual(readCallRecords(box.root, 'stale'), []);
});

test('session start drops stale records too', async (t) => {
  const box = createSandbox(t);
  recordedCall(box, '/a', {}, { id: 'stale' });
  recordCwd(box.root, { sessionId: 'old' }, '/a');
  age(recordsFolder(box.root), 169 * HOUR);
  await box.hook('session-start', { hook_event_name: 'SessionStart', session_id: 'new', cwd: box.dir });
  assert.deepEqual(fs.readdirSync(recordsFolder(box.root)), ['new', 'new+@outside']);
});
