import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { ledgerFile } from '../../lib/ledger/table.ts';
import { isSelectedTool, runInSlot } from '../../lib/ledger/tool-call.ts';
import { createSandbox, repository } from '../support/sandbox.ts';

function setUp(t) {
  const box = createSandbox(t);
  const usual = { server: 'bank', tool: 'pay', input: { to: 'secret', sum: 1 }, checkout: box.repo('app') };
  const call = (callId, more = {}, run = async () => 'paid') =>
    runInSlot(box.root, { ...usual, caller: { sessionId: 's' }, callId, ...more }, run);
  return { box, call };
}

test('a tool is selected if it is named, or writes and is not idempotent', () => {
  const selected = (annotations, named = []) => isSelectedTool({ name: 'pay', annotations }, named);
  assert.ok(selected({ readOnlyHint: false }) && selected({}, ['pay']) && selected({}, ['mcp__bank__pay']));
  assert.ok(!selected(undefined) && !selected({ readOnlyHint: false, idempotentHint: true }));
});

test('a repeated id is denied; another id, subagent, checkout or input is a new call', async (t) => {
  const { box, call } = setUp(t);
  await call('a');
  await assert.rejects(call('a'), /UNKNOWN.*finished/);
  await call('b');
  await call('a', { caller: { sessionId: 's', agentId: 'helper' } });
  await call('a', { checkout: box.repo('other') });
  await call('a', { input: {} });
  assert.equal((await box.json(['slots'])).length, 5);
  assert.ok(!fs.readFileSync(`${ledgerFile(box.root)}-wal`).includes('secret'));
});

test('the retry of a crashed call is held, also after a rename, until its slot is released', async (t) => {
  const { box, call } = setUp(t);
  await assert.rejects(
    call('a', {}, () => Promise.reject(new Error('crash'))),
    /crash/,
  );
  await assert.rejects(call('b', { input: { sum: 1, to: 'secret' } }), /UNKNOWN[^]*slots settle/);
  await call('c', { checkout: box.repo('other') });
  fs.renameSync(box.path('app'), box.path('shop'));
  await assert.rejects(call('d', { checkout: box.path('shop') }), /UNKNOWN/);
  const [{ slot }] = await box.json(['slots', '--unknown']);
  await box.ok(['slots', 'release', slot.slice(0, 12)]);
  assert.equal(await call('e', { checkout: box.path('shop') }), 'paid');
});

test('the twin of a running call waits, and runs only if that one ends with a known outcome', async (t) => {
  const { call } = setUp(t);
  assert.deepEqual(await Promise.all([call('a'), call('b'), call('c')]), ['paid', 'paid', 'paid']);
  const crash = call('d', {}, () => new Promise((_, reject) => setImmediate(reject, new Error('crash'))));
  await Promise.all([assert.rejects(crash, /crash/), assert.rejects(call('e'), /UNKNOWN/)]);
});

test('a call that passes a proxy and then a server with a ledger runs, in one slot', async (t) => {
  const { box, call } = setUp(t);
  const inner = { server: 'serve', tool: 'pay', input: {}, checkout: box.path('app'), callId: 'a' };
  const code = `import { runInSlot } from './lib/ledger/tool-call.ts';
    await runInSlot(${JSON.stringify(box.root)}, ${JSON.stringify(inner)}, async () => console.log('paid'));`;
  const words = ['--import', 'tsx', '--input-type=module', '-e', code];
  const server = async () => (await box.run(process.execPath, words, { cwd: repository })).stdout;
  assert.equal(await call('a', { input: {} }, server), 'paid\n');
  assert.equal((await box.json(['slots'])).length, 1);
});
