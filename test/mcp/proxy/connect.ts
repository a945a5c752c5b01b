// A client that speaks raw JSON-RPC, so that tests see exactly what the proxy wrote.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { recordedCall, threeCheckouts } from '../../routing/calls.ts';
import { cli, createSandbox, eventually, type Sandbox } from '../../support/sandbox.ts';

export const PROBE = [process.execPath, join(import.meta.dirname, 'probe-server.mjs')];

/** A zombie has ended, even where nothing reaps it. */
export const hasEnded = (pid: number) =>
  /^(Z|$)/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());

export const ended = (pid: number) => eventually(() => hasEnded(pid), `process ${pid} to end`);

export const textOf = (result) => result.content.map(({ text }) => text).join('\n');

export function project(t, files = {}) {
  const box = createSandbox(t);
  const log = box.write('probe.log', '');
  box.env.PROBE_LOG = log;
  const events = () => fs.readFileSync(log, 'utf8').split('\n').filter(Boolean);
  const seen = (event: string) => eventually(() => events().includes(event), event);
  return { box, events, seen, ...threeCheckouts(box, files) };
}

/** Starts a server, or the proxy. `answers` has a function for each request that the client can answer. */
export function startClient(box: Sandbox, [program, ...args]: string[], options) {
  const { child, done, output } = box.start(program, args, options);
  const waiting = new Map();
  const received = [];
  let lastId = 0;
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  async function receive(line) {
    const message = /^\{.*\}$/.test(line) ? JSON.parse(line) : {};
    received.push({ ...message, line });
    if (!message.method) waiting.get(message.id)?.({ ...message, line });
    const result = await options.answers?.[message.method]?.(message);
    if (result) send({ id: message.id, result });
  }
  createInterface({ input: child.stdout }).on('line', (line) => void receive(line));

  function request(method: string, params?, id: string | number = ++lastId) {
    const answer = new Promise<ReturnType<typeof JSON.parse>>((resolve) => waiting.set(id, resolve));
    send({ id, method, params });
    return Promise.race([
      answer,
      done.then(({ stderr }) => assert.fail(`No answer to ${method}: ${stderr}`)),
    ]);
  }
  /** The parameters of a call that the hook has recorded in `cwd`. */
  const from = (cwd, input = {}, more = {}) =>
    recordedCall(box, cwd, input, { client: process.pid, ...more });
  const call = async (cwd, input?, more?) => (await request('tools/call', from(cwd, input, more))).result;
  async function where(cwd, input?, more?) {
    const result = await call(cwd, input, more);
    assert.ok(!result.isError, textOf(result));
    return JSON.parse(result.content[0].text);
  }
  return { child, done, output, received, send, request, from, call, where };
}

/** Starts the proxy, or with `direct` the bare server, and initializes it. */
export async function connect(box: Sandbox, cwd: string, options?) {
  const {
    flags = [],
    server = PROBE,
    capabilities = {},
    name = 'test',
    through = [],
    direct,
  } = options ?? {};
  const words = direct ? server : [...through, process.execPath, cli, 'mcp', ...flags, '--', ...server];
  const client = startClient(box, words, { ...options, cwd });
  const clientInfo = { name, version: '1' };
  await client.request('initialize', { protocolVersion: '2025-11-25', capabilities, clientInfo });
  client.send({ method: 'notifications/initialized' });
  return client;
}
