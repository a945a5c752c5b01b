import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { callOrigin } from '../../lib/routing/call-origin.ts';
import { recordCwd, recordsFolder } from '../../lib/store/cwd-records.ts';
import { createSandbox, eventually } from '../support/sandbox.ts';
import { recordedCall } from './calls.ts';

const OTHER_CLIENT = 4_000_000;

const cwdOf = async (box, call, connection?) => (await callOrigin(box.root, call, connection)).recorded?.cwd;

const startSession = (box, pid, sessionId) =>
  box.write(join(box.config, 'sessions', `${pid}.json`), JSON.stringify({ pid, sessionId }));

test('a record is used once, and leaves nothing behind', async (t) => {
  const box = createSandbox(t);
  const call = recordedCall(box, '/a', { b: 1, a: 2 }, { agentId: 'x', id: 'call_0' });
  assert.deepEqual(await callOrigin(box.root, { ...call, arguments: { a: 2, b: 1 } }), {
    caller: { sessionId: 's1', agentId: 'x' },
    callId: 'call_0',
    recorded: { cwd: '/a', by: 'call' },
  });
  assert.equal(await cwdOf(box, call), undefined);
  await eventually(() => fs.readdirSync(recordsFolder(box.root)).length === 0, 'an empty folder');
});

test("a reused id never serves another client's call", async (t) => {
  const box = createSandbox(t);
  const call = recordedCall(box, '/theirs', {}, { id: 'call_0', client: OTHER_CLIENT });
  assert.equal(await cwdOf(box, call), undefined);
  recordedCall(box, '/ours', {}, { id: 'call_0' });
  assert.equal(await cwdOf(box, call), '/ours');
});

test('a client further up serves only if no nearer ancestor is one', async (t) => {
  const box = createSandbox(t);
  const grandparent = Number(
    execFileSync('ps', ['-o', 'ppid=', '-p', String(process.ppid)], { encoding: 'utf8' }),
  );
  assert.equal(await cwdOf(box, recordedCall(box, '/outer', {}, { client: grandparent })), '/outer');
  startSession(box, process.ppid, 'inner');
  assert.equal(await cwdOf(box, recordedCall(box, '/outer', {}, { client: grandparent })), undefined);
});

test('two records that disagree refuse both calls, and no later one', async (t) => {
  const box = createSandbox(t);
  startSession(box, process.ppid, 's1');
  recordCwd(box.root, { sessionId: 's1' }, '/parent');
  const record = (agentId) => recordedCall(box, `/${agentId}`, {}, { id: 'call_0', agentId });
  const [first, second] = [record('a'), record('b')];
  await assert.rejects(cwdOf(box, first), /call_0.*(\/a and \/b|\/b and \/a)/);
  await assert.rejects(cwdOf(box, second), /call_0/);
  assert.equal(await cwdOf(box, record('a')), '/a');
});

test("a quick retry does not lend its record to the other caller's late call", async (t) => {
  const box = createSandbox(t);
  const record = (agentId) => recordedCall(box, `/${agentId}`, {}, { id: 'call_0', agentId });
  const [first, late] = [record('a'), record('b')];
  await assert.rejects(cwdOf(box, first));
  const retry = record('a');
  await assert.rejects(cwdOf(box, late));
  await assert.rejects(cwdOf(box, retry));
});

test('calls that share an id are told apart by their input, or agree', async (t) => {
  const box = createSandbox(t);
  const record = (agentId, cwd, args) => recordedCall(box, cwd, args, { id: 'call_0', agentId });
  const calls = [record('a', '/a', { n: 1 }), record('b', '/b', { n: 2 }), record('c', '/b', { n: 2 })];
  for (const [index, cwd] of ['/a', '/b', '/b'].entries()) assert.equal(await cwdOf(box, calls[index]), cwd);
});

test('a record still serves when another hook has changed the input', async (t) => {
  const box = createSandbox(t);
  assert.equal(await cwdOf(box, { ...recordedCall(box, '/a', { n: 1 }), arguments: { n: 2 } }), '/a');
});

test("with no call record the session is _meta's, the client's, and only then the environment's", async (t) => {
  const box = createSandbox(t);
  box.env.CLAUDE_CODE_SESSION_ID = 'stale';
  const sessionOf = async (_meta, connection?) =>
    (await callOrigin(box.root, { name: 'plain', _meta }, connection)).caller?.sessionId;
  assert.equal(await sessionOf({}), 'stale');
  startSession(box, process.ppid, 'after-clear');
  assert.equal(await sessionOf({}), 'after-clear');
  assert.equal(await sessionOf({ threadId: 'codex' }), 'codex');
  assert.equal(await sessionOf({}, {}), undefined);
});

test('an HTTP connection needs an exact match, and then stays with that client', async (t) => {
  const box = createSandbox(t);
  const connection = {};
  const call = recordedCall(box, '/a', { n: 1 }, { id: 'call_0', client: OTHER_CLIENT });
  assert.equal(await cwdOf(box, { ...call, arguments: { n: 2 } }, connection), undefined);
  assert.equal(await cwdOf(box, call, connection), '/a');
  recordedCall(box, '/b', { n: 1 }, { id: 'call_0', client: OTHER_CLIENT + 1 });
  assert.equal(await cwdOf(box, call, connection), undefined);
  recordedCall(box, '/a', { n: 1 }, { id: 'call_0', client: OTHER_CLIENT });
  await assert.rejects(cwdOf(box, call, {}));
  await assert.rejects(cwdOf(box, call, connection));
});

test('a record of a later version is refused and left alone', async (t) => {
  const box = createSandbox(t);
  const file = box.write(join(recordsFolder(box.root), '@call_0', 'record'), '{"version":2}');
  await assert.rejects(cwdOf(box, { name: 'plain', _meta: { callId: 'call_0' } }), /format version 2/);
  assert.ok(fs.existsSync(file));
});
