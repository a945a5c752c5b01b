import assert from 'node:assert/strict';
import fs from 'node:fs';
import { request } from 'node:http';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pause } from '../../../lib/system/process.ts';
import { createSandbox } from '../../support/sandbox.ts';
import { startDaemon } from '../../support/serve.ts';

const INITIALIZE = {
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
};

function post({ url, token }, more = {}, message: object = INITIALIZE) {
  const usual = { authorization: `Bearer ${token}`, accept: 'application/json, text/event-stream' };
  const headers = { ...usual, 'content-type': 'application/json', ...more };
  return new Promise<{ status: number; session: string }>((resolve, reject) => {
    request(url, { method: 'POST', headers }, (response) => {
      const session = String(response.headers['mcp-session-id']);
      response.resume().on('end', () => resolve({ status: response.statusCode, session }));
    })
      .on('error', reject)
      .end(JSON.stringify({ jsonrpc: '2.0', id: 1, ...message }));
  });
}

test('the daemon needs its token, its own Host and no foreign Origin, and keeps 256 sessions', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  const [daemon, other] = await Promise.all([startDaemon(box, main), startDaemon(box, main)]);
  const { hostname, port, origin } = new URL(daemon.url);
  const file = `${box.config}/rootbound/serve-token.json`;
  assert.equal(hostname, '127.0.0.1');
  assert.deepEqual(JSON.parse(box.read(file)), { version: 1, token: daemon.token });
  assert.equal(other.token, daemon.token);
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  for (const [headers, status] of [
    [{ origin }, 200],
    [{ host: `localhost:${port}` }, 200],
    [{ authorization: '' }, 401],
    [{ authorization: 'Bearer wrong' }, 401],
    [{ host: `example.test:${port}` }, 403],
    [{ origin: 'http://example.test' }, 403],
    [{ origin: 'null' }, 403],
  ] as const) {
    assert.equal((await post(daemon, headers)).status, status, JSON.stringify(headers));
  }

  const sessions = [];
  while (sessions.length <= 256) sessions.push((await post(daemon)).session);
  const ping = async (id: string) =>
    (await post(daemon, { 'mcp-session-id': id }, { method: 'ping' })).status;
  assert.deepEqual([await ping(sessions[0]), await ping(sessions[1])], [404, 200]);

  assert.match((await box.rootbound(['serve', '--http', '--port', port])).stderr, /is in use.*--port/);
  box.write(file, '{ "version": 2 }');
  assert.match((await box.rootbound(['serve', '--http'])).stderr, /format version 2/);
});

test("sessions never see each other's checkout, shell cwd or repeats", async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { 'src/a': 'loadConfig\n' });
  const work = box.worktree(main, 'work');
  const daemon = await startDaemon(box, main);
  const [a, b, rooted] = await Promise.all([
    daemon.session(),
    daemon.session(),
    daemon.session({ root: work }),
  ]);
  t.after(() => Promise.all([a, b, rooted].map(({ client }) => client.close())));
  await a.ok('bash', { command: 'cd ../work/src' });
  assert.equal(await b.ok('bash', { command: 'pwd' }), main);
  assert.equal(await a.ok('bash', { command: 'pwd' }), `repo_root: ${work}\n${work}/src`);
  assert.equal(await rooted.ok('bash', { command: 'pwd' }), `repo_root: ${work}\n${work}`);

  const search = (session, from?, more = {}) =>
    session.ok('code_search', { query: 'loadConfig', ...more }, from);
  const askers = [
    [a],
    [b],
    [a, { cwd: main }],
    [a, { cwd: work }],
    [a, { cwd: main, agent: 'sub' }],
    [a, { cwd: main, session: 'next' }],
  ];
  for (const [session, from] of askers) assert.match(await search(session, from), /src\/a:1/);
  for (const [session, from] of askers)
    assert.match(await search(session, from), /^Same 1 hit .*force: true.*$/);
  assert.match(await search(a, {}, { query: '/load_?config/i' }), /^Same 1 hit .*"loadConfig"/);
  assert.match(await search(a, {}, { force: true }), /src\/a:1/);
  box.write('app/src/b', 'loadConfig\n');
  assert.match(await search(a), /src\/b:1/);
});

test('a client that was busy for a while finds its connection still open', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  const session = await (await startDaemon(box, main)).session();
  t.after(() => session.client.close());
  await session.ok('bash', { command: 'true' });
  await sleep(100);
  // Longer than Node keeps an idle connection by default, and blocking, so that a close would go unseen.
  pause(7000);
  assert.equal(await session.ok('bash', { command: 'pwd' }), main);
});
