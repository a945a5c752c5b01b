// What a plain `init` does, what it remembers, and what `uninstall` takes back.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { claudeSession } from '../support/stores.ts';
import { SETTINGS } from './support.ts';

const server = { command: 'server', args: ['.'] };
const GEMINI = 'home/.gemini/settings.json';
const CONFIGS = {
  'home/.claude.json': JSON.stringify({ mcpServers: { files: server } }, undefined, 2),
  'home/.codex/config.toml': '[mcp_servers.files]\ncommand = "server"\nargs = ["."]\n',
  [GEMINI]: `// Mine\n${JSON.stringify({ general: { vimMode: true }, mcpServers: { files: server } }, undefined, 2)}\n`,
  'home/.config/opencode/opencode.json':
    '{ "mcp": { "files": { "type": "local", "command": ["server", "."] } } }',
  'home/.pi/agent/mcp.json': JSON.stringify({ mcpServers: { files: server } }),
};

function setUp(t, files: Record<string, string> = CONFIGS) {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  for (const [file, text] of Object.entries(files)) box.write(file, text);
  const run = (...args: string[]) => box.json(args, { cwd });
  /** What a command has changed, by name. */
  const changes = async (...args: string[]) =>
    (await run(...args)).steps.filter(({ changed }) => changed).map(({ what }) => what);
  return { box, cwd, run, changes };
}

/** Folders too. */
const everything = (folder: string) => [
  fingerprint(folder),
  new Set(fs.readdirSync(folder, { recursive: true })),
];

test('a plain init guards every client that is here, wraps their servers and keeps their sessions', async (t) => {
  const { box, changes } = setUp(t);
  assert.deepEqual(await changes('init'), [
    'launcher',
    'link',
    'hooks',
    'hooks for pi',
    'hooks for Codex',
    'hooks for Gemini CLI',
    'hooks for OpenCode',
    'proxy for files',
    ...['pi', 'codex', 'gemini', 'opencode'].map((agent) => `proxy for files (${agent})`),
    'cleanupPeriodDays',
    'general.sessionRetention.maxAge',
    'git hooks',
  ]);
  for (const file of Object.keys(CONFIGS))
    assert.match(box.read(file), /bin\/rootbound"[^]*"mcp",\s*"--",\s*"server"/);
  assert.equal(JSON.parse(box.read(SETTINGS)).cleanupPeriodDays, 3650);
  assert.match(box.read(GEMINI), /"maxAge": "3650d"/);
  assert.deepEqual(await changes('init'), []);
});

test('uninstall --purge takes all of that back, to the byte and the folder', async (t) => {
  const { box, run } = setUp(t);
  const before = everything(box.dir);
  await run('init');
  await run('uninstall', '--purge');
  assert.deepEqual(everything(box.dir), before);
});

test('--dry-run writes nothing, and reports the steps that then follow', async (t) => {
  const { box, cwd, run } = setUp(t, {
    ...CONFIGS,
    'app/.mcp.json': JSON.stringify({ mcpServers: { shared: server } }),
    [SETTINGS]: '{ "enableAllProjectMcpServers": true }',
  });
  const before = everything(box.dir);
  const foreseen = await run('init', '--dry-run');
  assert.match(
    await box.ok(['init', '--dry-run', '--no-wrap'], { cwd }),
    /Left for you:\n- Codex skips .* until you trust/,
  );
  assert.deepEqual(everything(box.dir), before);
  const done = await run('init');
  assert.deepEqual([foreseen.steps, foreseen.protects], [done.steps, done.protects]);
  assert.equal((await run('init', '--dry-run')).changed, false);
});

test('init ends with what is protected, what only the user can do, and a way back that works', async (t) => {
  const { box, cwd } = setUp(t, { 'home/.codex/config.toml': '' });
  const text = await box.ok(['init'], { cwd });
  assert.match(text, /Protected from the next session on:\n- .* Claude Code and Codex \(not yet/);
  assert.match(text, /Left for you:\n- Codex skips .* until you trust them.*\n {2}codex\n/);
  assert.match(text, /That leaves cleanupPeriodDays in place, if old sessions would be deleted/);
  await box.run('sh', ['-c', /To take back.*\n {2}(.*)/.exec(text)[1]]);
  assert.deepEqual(fs.readdirSync(box.path('home/.codex')), ['config.toml']);
});

test('no folder is made for a client that is not here, and a store alone shows that one is', async (t) => {
  const { box, changes } = setUp(t, {});
  await changes('init');
  assert.deepEqual(fs.readdirSync(box.home).sort(), ['.claude', '.gitconfig', '.local']);
  box.folder('home/.local/share/opencode');
  const { findings } = await box.json(['status']);
  assert.match(findings.find(({ message }) => message.includes('OpenCode')).next, / init$/);
  assert.deepEqual(await changes('init'), ['hooks for OpenCode']);
});

test('each choice against a default holds in later runs, until its flag reverses it', async (t) => {
  const { box, changes } = setUp(t);
  const first = await changes('init', '--agent', 'claude', '--no-wrap', '--no-keep-sessions');
  assert.deepEqual(first, ['launcher', 'link', 'hooks', 'git hooks']);
  assert.deepEqual(await changes('init'), []);
  await changes('uninstall');
  assert.deepEqual(await changes('init'), first);
  for (const [file, text] of Object.entries(CONFIGS)) assert.equal(box.read(file), text);
  assert.deepEqual(await changes('init', '--agent', 'codex'), ['hooks for Codex']);
  assert.deepEqual(await changes('init', '--wrap'), ['proxy for files', 'proxy for files (codex)']);
  assert.ok((await changes('init', '--keep-sessions')).includes('cleanupPeriodDays'));
});

test('a client that was taken out is as it was, and stays out until it is named', async (t) => {
  const { box, changes } = setUp(t, { [GEMINI]: CONFIGS[GEMINI] });
  await changes('init');
  await changes('uninstall', '--agent', 'gemini');
  assert.deepEqual(await changes('init'), []);
  assert.equal(box.read(GEMINI), CONFIGS[GEMINI]);
  assert.equal((await changes('init', '--agent', 'gemini')).length, 3);
  box.folder('home/.codex');
  assert.deepEqual(await changes('init'), ['hooks for Codex']);
});

test("a client's hooks that call another root are not taken over unasked", async (t) => {
  const { box, cwd, run } = setUp(t, { 'home/.codex/config.toml': '' });
  await run('init');
  const before = box.read('home/.codex/hooks.json');
  const { notes } = await box.json(['init'], { cwd, env: { CLAUDE_CONFIG_DIR: box.folder('work') } });
  assert.match(notes.join('\n'), /Codex is not set up here.*\n.* init --agent codex/);
  assert.equal(box.read('home/.codex/hooks.json'), before);
});

test('a client whose settings do not parse is named and left alone, and the others are set up', async (t) => {
  const { box, cwd } = setUp(t, { ...CONFIGS, [GEMINI]: '{ broken' });
  const { status, stdout, stderr } = await box.rootbound(['init'], { cwd });
  assert.deepEqual([status, box.read(GEMINI)], [1, '{ broken']);
  assert.match(stderr, /^rootbound: \S+\.gemini\/settings\.json is not valid JSON.*\n$/);
  assert.match(stdout, /installed +hooks for OpenCode/);
  await box.run('sh', ['-c', /or leave it out\.\n {2}(.*)/.exec(stdout)[1]]);
  await box.ok(['init'], { cwd });
});

test('a server that the user has unwrapped stays so, in its own project and after a move', async (t) => {
  const { box, run, changes } = setUp(t, {});
  const other = box.repo('other');
  const local = { mcpServers: { db: server } };
  const projects = { [box.path('app')]: local, [other]: local };
  box.write('home/.claude.json', JSON.stringify({ mcpServers: { files: server }, projects }));
  await run('init');
  for (const name of ['files', 'db']) await run('unwrap', name);
  assert.deepEqual(await changes('init', '-C', other), ['proxy for db', 'git hooks']);
  await box.ok(['mv', 'app', 'shop']);
  const init = async () =>
    (await box.json(['init', '-C', 'shop'])).notes.filter((note) => note.includes('as you chose'));
  const notes = await init();
  assert.equal(notes.length, 2);
  await box.run('sh', ['-c', notes[0].split('\n')[1]]);
  assert.deepEqual(await init(), notes.slice(1));
});

test("a period of the user's own is raised only by the flag", async (t) => {
  const own = {
    [SETTINGS]: '{"cleanupPeriodDays":7}',
    [GEMINI]: '{"general":{"sessionRetention":{"maxCount":5}}}',
  };
  const { box, run } = setUp(t, own);
  const periods = () => [
    JSON.parse(box.read(SETTINGS)).cleanupPeriodDays,
    JSON.parse(box.read(GEMINI)).general.sessionRetention,
  ];
  const { notes } = await run('init');
  assert.deepEqual(periods(), [7, { maxCount: 5, maxAge: '3650d' }]);
  await box.run('sh', ['-c', notes.find((note) => note.includes('after 7 days')).split('\n')[1]]);
  assert.deepEqual(periods(), [3650, { maxAge: '3650d' }]);
});

test('uninstall leaves the period while the client would delete a session without it', async (t) => {
  const { box, cwd, run } = setUp(t, {});
  const { transcript } = claudeSession(box, cwd);
  await run('init');
  await run('uninstall');
  assert.equal(fs.existsSync(box.path(SETTINGS)), false);
  await run('init');
  const then = Date.now() / 1000 - 40 * 86_400;
  fs.utimesSync(transcript, then, then);
  assert.match((await run('uninstall')).notes.join(), /cleanupPeriodDays stays in .* would delete 1 session/);
  assert.deepEqual(JSON.parse(box.read(SETTINGS)), { cleanupPeriodDays: 3650 });
});
