import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { launcher } from './support.ts';

const STATE = 'home/.claude.json';
const server = { command: 'server', args: ['.'] };
const names = (servers) => servers.map(({ name }) => name);

function setUp(t, files = {}) {
  const box = createSandbox(t);
  const mcpServers = { approved: server, unapproved: server };
  const cwd = box.repo('app', { '.mcp.json': JSON.stringify({ mcpServers }), ...files });
  const remote = { type: 'http', url: 'http://127.0.0.1:9' };
  const projects = { [cwd]: { enabledMcpjsonServers: ['approved'] } };
  box.write(STATE, JSON.stringify({ mcpServers: { mine: server, remote }, projects }));
  const findings = async () =>
    (await box.json(['status'], { cwd })).findings.filter(({ topic }) => topic === 'servers');
  return { box, cwd, findings };
}

test('init and status give the same command for a server that is not approved, and it wraps that server', async (t) => {
  const { box, cwd, findings } = setUp(t);
  const { notes } = await box.json(['init'], { cwd });
  const [approved, unapproved, mine] = await findings();
  assert.deepEqual([approved.level, unapproved.level, mine.level], ['ok', 'note', 'ok']);
  assert.ok(notes.includes(`${unapproved.message}\n  ${unapproved.next}`), notes.join('\n'));
  assert.match(await box.ok(['wrap', '--all'], { cwd }), /Skipped unapproved: You have not approved/);
  await box.run('sh', ['-c', unapproved.next]);
  assert.equal((await findings())[1].level, 'ok');
});

for (const file of ['settings.json', 'settings.local.json']) {
  test(`a repository cannot approve its own servers in a tracked ${file}`, async (t) => {
    const { box, cwd } = setUp(t, { [`.claude/${file}`]: '{"enableAllProjectMcpServers":true}' });
    const { notes } = await box.json(['init', '--wrap'], { cwd });
    assert.match(notes.join(), /unapproved is not wrapped, since you have not approved it/);
    assert.deepEqual(Object.keys(JSON.parse(box.read(STATE)).projects[cwd].mcpServers), ['approved']);
  });
}

test('several names take every option of the proxy, and one bad name or value writes nothing', async (t) => {
  const { box, cwd } = setUp(t);
  const before = fingerprint(box.home);
  for (const [words, cause] of [
    [['mine', 'remote'], /Only stdio servers/],
    [['mine', '--idle', '5'], /--idle must be a duration/],
    [['mine', '--writes', 'a', '--reads', 'a'], /Both --writes and --reads name a/],
    [['mine', '--all'], /either the names of servers, or --all/],
  ])
    assert.match((await box.rootbound(['wrap', ...words], { cwd })).stderr, cause);
  assert.deepEqual(fingerprint(box.home), before);

  const flags = ['--writes', 'a,b', '--reads', 'c', '--max-children', '2', '--idle', '30s'];
  const { servers } = await box.json(['wrap', 'mine', 'unapproved', ...flags], { cwd });
  assert.deepEqual(names(servers), ['mine', 'unapproved']);
  assert.deepEqual(JSON.parse(box.read(STATE)).mcpServers.mine, {
    command: launcher(box),
    args: ['mcp', ...flags, '--', 'server', '.'],
  });
  const one = await box.json(['wrap', 'mine'], { cwd });
  assert.deepEqual(one, { name: 'mine', scope: 'user', command: ['server', '.'], changed: false });
});

test('after a move, status does not put back the old path of a tracked .mcp.json', async (t) => {
  const box = createSandbox(t);
  const mcpServers = { files: { command: 'server', args: [box.path('app')] } };
  const app = box.repo('app', { '.mcp.json': JSON.stringify({ mcpServers }, undefined, 2) });
  await box.ok(['init'], { cwd: app });
  await box.ok(['wrap', 'files'], { cwd: app });
  assert.match(await box.ok(['mv', 'app', 'shop']), /shop\/\.mcp\.json\b.*\b6\b/);
  const cwd = box.path('shop');
  await box.ok(['status', '--check'], { cwd });
  assert.equal((await box.json(['wrap', 'files'], { cwd })).changed, false);
  assert.equal(JSON.parse(box.read(STATE)).projects[cwd].mcpServers.files.args.at(-1), cwd);
  assert.equal(box.git(cwd, 'status', '--porcelain'), '');
});
