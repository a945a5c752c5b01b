import assert from 'node:assert/strict';
import { test } from 'node:test';
import { filesystemServer } from '../shipping/story.ts';
import { bash, claudeCommand, claudeEnv, claudeProgram, runClaude } from '../support/claude.ts';
import { runCodex } from '../support/codex.ts';
import { geminiSettings, runGemini } from '../support/gemini.ts';
import { runOpencode } from '../support/opencode.ts';
import { runPi } from '../support/pi.ts';
import { createSandbox } from '../support/sandbox.ts';
import { toolPackage, toolProgram } from '../support/tools.ts';

test('a wrapped shared server follows the caller after a move, and stops when it is unwrapped', async (t) => {
  const box = createSandbox(t);
  const mcpServers = { files: { command: '${SERVER}', args: ['.'] } };
  const app = box.repo('app', { 'README.md': 'from main', '.mcp.json': JSON.stringify({ mcpServers }) });
  box.worktree(app, 'app/feature');
  box.write('app/feature/README.md', 'from the worktree');
  await box.ok(['init'], { cwd: app });
  await box.ok(['wrap', 'files'], { cwd: app });
  await box.ok(['mv', 'app', 'moved']);

  const cwd = box.path('moved');
  const readAfterCd = async () => {
    const steps = [bash('cd feature'), { name: 'mcp__files__read_text_file', input: { path: 'README.md' } }];
    return (await runClaude(box, { cwd, steps, env: { SERVER: filesystemServer } })).calls[1].result;
  };
  assert.match(await readAfterCd(), /from the worktree/);
  await box.ok(['status', '--check'], { cwd });
  await box.ok(['unwrap', 'files'], { cwd });
  assert.match(await readAfterCd(), /from main/);
});

const readFile = (name: string, path: string) => ({ name, input: { path } });

function withWorktree(t) {
  const box = createSandbox(t);
  const app = box.repo('app', { 'README.md': 'from main', '.gitignore': 'feature\n' });
  const tree = box.worktree(app, 'app/feature');
  box.write(`${tree}/README.md`, 'from the worktree');
  return { box, app, tree };
}

test('the first call of an unwrapped server from another checkout tells the user and the model', async (t) => {
  const { box, app } = withWorktree(t);
  for (const name of ['files', 'wrapped'])
    await claudeCommand(box, ['mcp', 'add', name, '--', filesystemServer, '.'], { cwd: app });
  await box.ok(['init', '--no-wrap'], { cwd: app });
  await box.ok(['wrap', 'wrapped'], { cwd: app });
  const [files, wrapped] = ['files', 'wrapped'].map((name) =>
    readFile(`mcp__${name}__read_text_file`, 'README.md'),
  );
  const run = await runClaude(box, { cwd: app, steps: [files, bash('cd feature'), wrapped, files, files] });
  const warnings = (seen: unknown) =>
    JSON.stringify(seen).match(/server \\"\w+\\" is not wrapped/g)?.length ?? 0;
  assert.deepEqual(run.requests.filter(({ tools }) => tools?.length).map(warnings), [0, 0, 0, 0, 1, 1]);
  assert.ok(run.sent('`rootbound wrap`'));
  assert.ok(warnings(run.events.filter(({ type }) => type === 'system')) > 0, run.stdout);
});

test("status lists a plugin's server, and the command that it gives adds one that follows the caller", async (t) => {
  const { box, app } = withWorktree(t);
  const plugins = [{ name: 'kit', source: './kit' }];
  box.write(
    'market/.claude-plugin/marketplace.json',
    JSON.stringify({ name: 'm', owner: { name: 'Test' }, plugins }),
  );
  box.write('market/kit/.claude-plugin/plugin.json', '{"name":"kit"}');
  const mcpServers = { files: { command: filesystemServer, args: ['.'] } };
  box.write('market/kit/.mcp.json', JSON.stringify({ mcpServers }));
  await claudeCommand(box, ['plugin', 'marketplace', 'add', box.path('market')]);
  await claudeCommand(box, ['plugin', 'install', 'kit@m']);
  await box.ok(['init'], { cwd: app });
  const { message, next } = (await box.json(['status'], { cwd: app })).findings.find(
    ({ topic }) => topic === 'servers',
  );
  assert.match(message, /^plugin:kit:files is not wrapped/);
  await box.run('sh', ['-c', next.replace(/^claude/, '"$0"'), claudeProgram], {
    cwd: app,
    env: claudeEnv(box),
  });
  const steps = [bash('cd feature'), readFile('mcp__kit-files__read_text_file', 'README.md')];
  assert.match((await runClaude(box, { cwd: app, steps })).calls[1].result, /from the worktree/);
});

const OTHER_CLIENTS = {
  codex: {
    file: 'home/.codex/config.toml',
    text: `[mcp_servers.files]\ncommand = "${filesystemServer}"\nargs = ["."]\nrequired = true\n`,
    call: (name: string, input: object) => ({ namespace: 'mcp__files', name, input }),
    run: (box, turn) => runCodex(box, { ...turn, sandbox: 'danger-full-access' }),
  },
  gemini: {
    file: 'home/.gemini/settings.json',
    text: JSON.stringify({
      ...geminiSettings,
      mcpServers: { files: { command: filesystemServer, args: ['.'] } },
    }),
    call: (name: string, input: object) => ({ name: `mcp_files_${name}`, input }),
    run: runGemini,
  },
  pi: {
    file: 'home/.pi/agent/mcp.json',
    text: JSON.stringify({
      mcpServers: { files: { command: filesystemServer, args: ['.'], exposure: 'direct' } },
    }),
    call: (name: string, input: object) => ({ name: `mcp__files__${name}`, input }),
    run: (box, turn) =>
      runPi(box, {
        ...turn,
        through: [toolProgram('node'), toolPackage('@earendil-works/pi-coding-agent/dist/cli.js')],
      }),
  },
  opencode: {
    file: 'home/.config/opencode/opencode.json',
    text: JSON.stringify({ mcp: { files: { type: 'local', command: [filesystemServer, '.'] } } }),
    call: (name: string, input: object) => ({ name: `files_${name}`, input }),
    run: runOpencode,
  },
};

for (const [agent, { file, text, call, run }] of Object.entries(OTHER_CLIENTS)) {
  test(`a wrapped server of ${agent} reaches the worktree that a path names, and keeps a worktree's writes out of main`, async (t) => {
    const { box, app, tree } = withWorktree(t);
    box.write(file, text);
    await box.ok(['init'], { cwd: app });
    const told = async (cwd: string, ...calls: object[]) =>
      (await run(box, { cwd, calls })).results.map((result) => JSON.stringify(result));

    // Like the one that Codex's create_worktree makes, it lies outside the server's folder.
    const made = box.worktree(app, 'home/.codex/worktrees/1/made');
    const [written] = await told(app, call('write_file', { path: `${made}/new`, content: 'x' }));
    assert.ok(written.includes(`repo_root: ${made}`), written);
    assert.equal(box.read(`${made}/new`), 'x');

    const [stray] = await told(tree, call('write_file', { path: `${app}/README.md`, content: 'x' }));
    assert.ok(stray.includes(`You probably meant ${tree}/README.md`), stray);
    assert.equal(box.read('app/README.md'), 'from main');
  });
}
