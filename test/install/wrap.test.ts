import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { projectKey } from '../../lib/agents/claude/servers/config.ts';
import { claudeCommand } from '../support/claude.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { launcher } from './support.ts';

const STATE = 'home/.claude.json';
const stateOf = (box) => JSON.parse(box.read(STATE));
const sharing = (entry) => ({ '.mcp.json': JSON.stringify({ mcpServers: { files: entry } }), 'src/a': '' });

test('a local server is looked for under the key that the real client uses', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app', { 'src/a': '' });
  box.git(box.dir, 'clone', '--quiet', '--bare', app, 'layout/.bare');
  box.write('layout/.git', 'gitdir: ./.bare\n');
  box.git(app, 'submodule', '--quiet', 'add', box.repo('library'), 'library');
  const folders = [
    join(app, 'src'),
    join(box.worktree(app, 'feature'), 'src'),
    box.worktree(box.path('layout'), 'layout/work'),
    box.path('layout'),
    join(app, 'library'),
    box.folder('plain/deep'),
  ];
  for (const [index, cwd] of folders.entries()) {
    await claudeCommand(box, ['mcp', 'add', `s${index}`, '--', 'server'], { cwd });
    assert.ok(stateOf(box).projects[projectKey(cwd)]?.mcpServers[`s${index}`], cwd);
  }
});

test('wrap takes the server that wins, keeps its flags when repeated, and unwrap gives back the bytes', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const local = { type: 'stdio', command: 'my server', args: ['--', '${HOME}', "it's"], env: { A: 'b' } };
  const state = {
    mcpServers: { files: { command: 'other' } },
    projects: { [cwd]: { mcpServers: { files: local } } },
  };
  const before = JSON.stringify(state, undefined, 2);
  box.write(STATE, before);

  const flags = ['--keep', 'data', '--keep', 'a b', '--shared-tools', 'x,y', '--once', 'send'];
  const wrapped = await box.rootbound(['wrap', 'files', ...flags], { cwd });
  assert.match(wrapped.stderr, /Without the hooks/);
  assert.deepEqual(stateOf(box).projects[cwd].mcpServers.files, {
    ...local,
    command: launcher(box),
    args: ['mcp', ...flags, '--', local.command, ...local.args],
  });
  assert.deepEqual(stateOf(box).mcpServers, state.mcpServers);
  assert.ok(fs.existsSync(launcher(box)), 'wrap brings the launcher that it names');
  assert.equal((await box.json(['wrap', 'files'], { cwd })).changed, false);

  assert.equal(await box.ok(['unwrap', 'files'], { cwd }), 'Unwrapped files.\n');
  assert.equal(box.read(STATE), before);
  assert.equal(await box.ok(['unwrap', 'files'], { cwd }), 'files was not wrapped.\n');
});

test('a shared server gets a local override, and status tells when that is behind', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app', sharing({ command: 'server', args: ['.'], env: { A: 'b' } }));
  const cwd = join(box.worktree(app, 'feature'), 'src');
  assert.equal((await box.json(['wrap', 'files'], { cwd })).scope, 'project');
  assert.deepEqual(stateOf(box).projects[app].mcpServers.files, {
    command: launcher(box),
    args: ['mcp', '--override', '--', 'server', '.'],
    env: { A: 'b' },
  });
  for (const checkout of [app, cwd]) assert.equal(box.git(checkout, 'status', '--porcelain'), '');

  const finding = async () =>
    (await box.json(['status'], { cwd })).findings.find(({ topic }) => topic === 'servers');
  box.write('feature/.mcp.json', sharing({ command: 'newer' })['.mcp.json']);
  const { message, next } = await finding();
  assert.match(message, /files has changed in .*feature\/\.mcp\.json/);
  await box.run('sh', ['-c', next]);
  assert.equal((await finding()).message, 'files is wrapped (local override).');
  assert.equal(stateOf(box).projects[app].mcpServers.files.args.at(-1), 'newer');

  await box.ok(['unwrap', 'files'], { cwd });
  assert.deepEqual(stateOf(box), {});
});

test('what cannot be wrapped is refused with its cause, and nothing is written', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app', sharing({ command: 'server' }));
  box.write('app/.claude/settings.local.json', '{"disabledMcpjsonServers":["files"]}');
  box.write(STATE, JSON.stringify({ mcpServers: { remote: { type: 'http', url: 'http://127.0.0.1:9' } } }));
  const before = fingerprint(box.home);
  for (const [name, cause] of [
    ['constructor', /No MCP server named "constructor".*There are: files, remote/],
    ['remote', /Only stdio servers/],
    ['files', /wrapping would turn it on/],
  ] as const) {
    const { status, stderr } = await box.rootbound(['wrap', name], { cwd });
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
  assert.deepEqual(fingerprint(box.home), before);
});

test('in a new home, status names the stale launcher of a wrapped server, and init replaces it', async (t) => {
  const box = createSandbox(t);
  box.write(STATE, '{"mcpServers":{"files":{"command":"server"}}}');
  await box.ok(['init']);
  await box.ok(['wrap', 'files', '--keep', 'data']);
  const env = { HOME: box.path('new-home') };
  fs.renameSync(box.home, env.HOME);
  const { message, next } = (await box.json(['status'], { env })).findings.find(
    ({ topic }) => topic === 'servers',
  );
  assert.match(message, /not this root's/);
  await box.run('sh', ['-c', next], { env });
  assert.deepEqual(JSON.parse(box.read('new-home/.claude.json')).mcpServers.files, {
    command: box.path('new-home/.claude/rootbound/bin/rootbound'),
    args: ['mcp', '--keep', 'data', '--', 'server'],
  });
});
