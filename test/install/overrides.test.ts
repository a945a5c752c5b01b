// A local override hides a server of `.mcp.json` from the client, and with it every later change to that server.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { filesystemServer } from '../shipping/story.ts';
import { runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';

const sharing = (mcpServers: object) => JSON.stringify({ mcpServers });
const LOCAL_SETTINGS = 'app/.claude/settings.local.json';

async function setUp(t, servers: object = { files: { command: 'server' } }) {
  const box = createSandbox(t);
  const cwd = box.repo('app', { '.mcp.json': sharing(servers) });
  box.write(LOCAL_SETTINGS, JSON.stringify({ enabledMcpjsonServers: Object.keys(servers) }));
  await box.ok(['init'], { cwd });
  const payload = { hook_event_name: 'SessionStart', session_id: 's1', source: 'startup', cwd };
  const notice = async () => (await box.hook('session-start', payload, { cwd })).reply.systemMessage;
  const finding = async () =>
    (await box.json(['status'], { cwd })).findings.find(({ topic }) => topic === 'servers');
  return { box, cwd, notice, finding };
}

test('a shared server that is declined after it was wrapped no longer starts, and the others do', async (t) => {
  const starting = (name: string) => ({
    command: 'sh',
    args: ['-c', `touch ${name}.started; exec "$0" .`, '${SERVER}'],
  });
  const { box, cwd } = await setUp(t, { files: starting('files'), other: starting('other') });
  box.write(LOCAL_SETTINGS, '{"enabledMcpjsonServers":["other"],"disabledMcpjsonServers":["files"]}');
  const steps = [{ name: 'mcp__other__list_allowed_directories', input: {} }];
  await runClaude(box, { cwd, steps, env: { SERVER: filesystemServer } });
  assert.deepEqual(
    fs.readdirSync(cwd).filter((name) => name.endsWith('.started')),
    ['other.started'],
  );
});

const CHANGES = {
  'has a new command': ['app/.mcp.json', sharing({ files: { command: 'newer' } })],
  'has a new variable': ['app/.mcp.json', sharing({ files: { command: 'server', env: { DB: 'test' } } })],
  'became remote': ['app/.mcp.json', sharing({ files: { type: 'http', url: 'http://127.0.0.1:9' } })],
  'was removed': ['app/.mcp.json', sharing({})],
  'was declined': [LOCAL_SETTINGS, '{"disabledMcpjsonServers":["files"]}'],
};

for (const [change, [file, text]] of Object.entries(CHANGES)) {
  test(`a session is told that a shared server ${change}, with the command of status that ends that`, async (t) => {
    const { box, notice, finding } = await setUp(t);
    assert.equal(await notice(), undefined);
    box.write(file, text);
    const { next } = await finding();
    assert.ok((await notice())?.endsWith(next));
    await box.run('sh', ['-c', next]);
    assert.equal(await notice(), undefined);
  });
}

test('init gives the advice of status on an override that it cannot bring up to date', async (t) => {
  const { box, cwd, finding } = await setUp(t);
  box.write('app/.mcp.json', CHANGES['became remote'][1]);
  const { message, next } = await finding();
  assert.deepEqual((await box.json(['init'], { cwd })).notes, [`${message}\n  ${next}`]);
});

test('a declined server does not stop another with the same command', async (t) => {
  const server = { command: filesystemServer, args: ['.'] };
  const { box, cwd } = await setUp(t, { files: server, other: server });
  box.write(LOCAL_SETTINGS, '{"enabledMcpjsonServers":["other"],"disabledMcpjsonServers":["files"]}');
  const steps = [{ name: 'mcp__other__list_allowed_directories', input: {} }];
  assert.match((await runClaude(box, { cwd, steps })).calls[0].result, /Allowed directories/);
});

test('a session is not told to unwrap a server that only its worktree lacks', async (t) => {
  const { box, cwd: app } = await setUp(t);
  const cwd = box.worktree(app, 'feature');
  fs.rmSync(`${cwd}/.mcp.json`);
  const payload = { hook_event_name: 'SessionStart', session_id: 's1', source: 'startup', cwd };
  assert.equal((await box.hook('session-start', payload, { cwd })).reply.systemMessage, undefined);
});
