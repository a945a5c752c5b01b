// A client may allow or deny a server by its exact command. A plain `init` must not change which servers run.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { filesystemServer } from '../shipping/story.ts';
import { claudeCommand } from '../support/claude.ts';
import { codexProgram } from '../support/codex.ts';
import { withManagedFile } from '../support/managed.ts';
import { cli, createSandbox } from '../support/sandbox.ts';

for (const [key, runs] of [
  ['allowedMcpServers', true],
  ['deniedMcpServers', false],
] as const) {
  async function setUp(t) {
    const box = createSandbox(t);
    const cwd = box.repo('app');
    box.env.SERVER = filesystemServer;
    box.write('home/.claude.json', '{"mcpServers":{"files":{"command":"${SERVER}","args":["."]}}}');
    const pin = () =>
      box.write(
        'app/.claude/settings.local.json',
        JSON.stringify({ [key]: [{ serverCommand: [filesystemServer, '.'] }] }),
      );
    const isListed = async () =>
      /^files: /m.test((await claudeCommand(box, ['mcp', 'list'], { cwd })).stdout);
    return { box, cwd, pin, isListed };
  }

  test(`init leaves a server of ${key} as it is, and says why`, async (t) => {
    const { box, cwd, pin, isListed } = await setUp(t);
    pin();
    assert.equal(await isListed(), runs);
    assert.match(await box.ok(['init'], { cwd }), new RegExp(`files is not wrapped: "${key}" in `));
    assert.equal(await isListed(), runs);
  });

  test(`status mends a wrapped server that ${key} names later`, async (t) => {
    const { box, cwd, pin, isListed } = await setUp(t);
    await box.ok(['init'], { cwd });
    pin();
    assert.equal(await isListed(), !runs);
    const { findings } = await box.json(['status'], { cwd });
    await box.run('sh', ['-c', findings.find(({ level }) => level === 'problem').next]);
    assert.equal(await isListed(), runs);
  });
}

test("init leaves a server as it is that Codex's requirements allow by its program", async (t) => {
  const box = createSandbox(t);
  const identity = '[mcp_servers.files.identity]\ncommand = "server"\n';
  const managed = await withManagedFile(box, 'codex/requirements.toml', identity);
  if (!managed) return t.skip('It needs bubblewrap.');
  box.write('home/.codex/config.toml', '[mcp_servers.files]\ncommand = "server"\n');
  const run = async (...args: string[]) =>
    (await box.run(managed[0], [...managed.slice(1), process.execPath, ...args])).stdout;
  const isEnabled = async () => JSON.parse(await run(codexProgram, 'mcp', 'list', '--json'))[0].enabled;

  assert.match(await run(cli, 'init'), /files \(codex\) is not wrapped: .* allows it only as server/);
  assert.equal(await isEnabled(), true);
  await box.ok(['wrap', 'files']);
  assert.equal(await isEnabled(), false, 'a wrapper does turn it off');
});
