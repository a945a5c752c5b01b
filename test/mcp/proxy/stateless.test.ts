// Protocol 2026-07-28: no `initialize`, and a question is asked in the answer.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { recordedCall } from '../../routing/calls.ts';
import { cli, eventually } from '../../support/sandbox.ts';
import { PROBE, project, startClient, textOf } from './connect.ts';

const VERSION = '2026-07-28';
const SERVER = join(import.meta.dirname, 'stateless-server.mjs');

async function sdkClient(t, box, cwd: string, handlers: object) {
  const capabilities = Object.fromEntries(Object.keys(handlers).map((method) => [method.split('/')[0], {}]));
  const versionNegotiation = { mode: { pin: VERSION } };
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation });
  for (const [method, handler] of Object.entries(handlers)) client.setRequestHandler(method, handler);
  const args = [cli, 'mcp', '--', process.execPath, SERVER];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: box.env }));
  t.after(() => client.close());
  return client;
}

const listing = (folder: string) => ({
  'roots/list': () => ({ roots: [{ uri: pathToFileURL(folder).href }] }),
});
const cwdOf = (result) => JSON.parse(result.content[0].text).cwd;

test('in ask mode the user decides, and the call then runs once', async (t) => {
  const { box, main, inner, outer } = project(t);
  box.write(join(main, '.rootbound.json'), '{"editGuard":{"mode":"ask"}}');
  const actions = ['decline', 'accept'];
  const client = await sdkClient(t, box, main, { 'elicitation/create': () => ({ action: actions.shift() }) });
  const path = join(outer, 'x');
  const save = (caller) =>
    caller.callTool(recordedCall(box, inner, { path }, { name: 'save', client: process.pid }));
  assert.match(textOf(await save(client)), /The user did not allow it/);
  assert.match(textOf(await save(await sdkClient(t, box, main, {}))), /this client cannot ask/);
  assert.ok(!fs.existsSync(path));
  assert.equal(cwdOf(await save(client)), outer);
  assert.equal(box.read(path), 'saved');
});

test("a call that no hook recorded goes by the client's roots", async (t) => {
  const { box, main, inner } = project(t);
  const client = await sdkClient(t, box, main, listing(inner));
  const result = await client.callTool({ name: 'save', arguments: { path: 'x' } });
  assert.equal(box.read(join(inner, 'x')), 'saved');
  assert.match(textOf(result), new RegExp(`repo_root: ${inner}$`));
});

test("a server's own question goes back to the same child, which is given its checkout as the root", async (t) => {
  const { box, main, outer } = project(t);
  const client = await sdkClient(t, box, main, listing(main));
  const result = await client.callTool(recordedCall(box, outer, {}, { name: 'roots', client: process.pid }));
  const { cwd, roots } = JSON.parse(result.content[0].text);
  assert.deepEqual([cwd, roots.map(({ uri }) => uri)], [outer, [pathToFileURL(outer).href]]);
});

test('a task stays with its child, holds its slot until it ends, and its result names the checkout', async (t) => {
  const { box, main, inner, outer } = project(t);
  const proxy = startClient(box, [process.execPath, cli, 'mcp', '--', ...PROBE], { cwd: main });
  const _meta = { 'io.modelcontextprotocol/protocolVersion': VERSION };
  const begin = async (cwd: string) => {
    const params = proxy.from(cwd, { asTask: 'same-id' }, { name: 'pay' });
    return (await proxy.request('tools/call', { ...params, _meta: { ...params._meta, ..._meta } })).result;
  };
  const tasks = [await begin(inner), await begin(outer)];
  assert.notEqual(tasks[0].taskId, tasks[1].taskId);
  const states = async () => (await box.json(['slots'], { cwd: main })).map(({ state }) => state).join();
  assert.equal(await states(), 'consumed,consumed');
  for (const [index, checkout] of [inner, outer].entries()) {
    const { taskId } = tasks[index];
    const { result: task } = await proxy.request('tasks/get', { taskId, _meta });
    assert.deepEqual([task.taskId, cwdOf(task.result)], [taskId, checkout]);
    assert.match(textOf(task.result), new RegExp(`repo_root: ${checkout}$`));
  }
  await eventually(async () => (await states()) === 'acknowledged,acknowledged', 'both slots to be settled');
});
