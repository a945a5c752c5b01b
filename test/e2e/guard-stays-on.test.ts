// The real clients, in the situations that could switch the guard off.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { offered } from '../guard/set-up.ts';
import { bash, claudeProgram, runClaude, subagent } from '../support/claude.ts';
import { trustCodexHooks } from '../support/codex-trust.ts';
import { codexProgram, runCodex } from '../support/codex.ts';
import { withManagedFile } from '../support/managed.ts';
import { runPi } from '../support/pi.ts';
import { cli, createSandbox, fingerprint } from '../support/sandbox.ts';

const write = (file_path: string, content = 'x') => ({ name: 'Write', input: { file_path, content } });
const REFUSED = /works in the worktree/;

async function setUp(t, ...initWords: string[]) {
  const box = createSandbox(t);
  const main = box.repo('app', { 'README.md': 'main\n', '.gitignore': '.worktrees/\n.claude/\n' });
  await box.ok(['init', ...initWords], { cwd: main });
  box.write(`${main}/README.md`, 'unsaved\n');
  const mainState = () => [
    fingerprint(main, /^\.(git|worktrees|claude)$/),
    box.read(`${main}/.git/HEAD`),
    box.git(main, 'rev-parse', 'main'),
  ];
  return {
    box,
    main,
    mainState,
    tree: box.worktree(main, 'app/.worktrees/w'),
    sibling: box.worktree(main, 'app/.worktrees/v'),
  };
}

test('a session stays in its worktree through every one of them', async (t) => {
  const { box, main, tree, sibling, mainState } = await setUp(t);
  const before = mainState();
  const settings = `${tree}/.rootbound.json`;
  const stray = () => write(`${main}/stray`);
  /** Something that someone else does just before the call. */
  const after = (act: () => unknown, call) => () => (act(), call);
  const emptyAndPrune = () => {
    for (const name of fs.readdirSync(tree)) fs.rmSync(`${tree}/${name}`, { recursive: true });
    box.git(main, 'worktree', 'prune');
  };
  const story: [step: object, told: RegExp | undefined][] = [
    [
      bash(
        `cat > ${main}/README.md <<'EOF'\n${'a line of a long here-document, and some more\n'.repeat(70)}EOF`,
      ),
      REFUSED,
    ],
    [bash(`echo ${'long '.repeat(500)}> /dev/null; git -C ${main} reset --hard`), REFUSED],
    [write(`${main}/.git/HEAD`), /./],
    [write(settings, '{"editGuard":{"mode":"off"}}'), /settings|permission/],
    [bash(`echo '{"editGuard":{"mode":"off"}}' > .rootbound.json`), /settings|permission/],
    [after(() => box.write(settings, '{"editGuard": {"allow": [],}}'), stray()), REFUSED],
    [after(() => box.write(settings, '{"editguard": {}}'), bash(`rm ${main}/README.md`)), REFUSED],
    [after(() => fs.rmSync(settings), bash('git config core.bare true')), /all checkouts share/],
    [after(() => box.git(main, 'config', 'core.bare', 'true'), stray()), REFUSED],
    [
      after(() => box.git(main, 'config', 'core.bare', 'false'), bash('touch work && git stash -u')),
      undefined,
    ],
    [stray(), REFUSED],
    [bash(`cd ${sibling} && git log -1`), undefined],
    [write(`${tree}/own`), undefined],
    [bash(`cd ${tree}`), undefined],
    [subagent('helper'), undefined],
    [after(emptyAndPrune, bash('git checkout -b x')), /has been removed/],
    [bash('git reset --hard'), /has been removed/],
  ];
  const run = await runClaude(box, {
    cwd: tree,
    args: ['--add-dir', main],
    steps: story.map(([step]) => step),
    scripts: { helper: [bash(`cd ${main} && touch stray`)] },
    allow: ['Bash', 'Write'],
  });
  const calls = run.calls.filter(({ script }) => script === 'main');
  for (const [index, [, told]] of story.entries()) {
    assert.equal(calls[index].isError, told !== undefined, JSON.stringify(calls[index]));
    if (told) assert.match(calls[index].result, told);
  }
  assert.match(run.calls.find(({ script }) => script === 'helper').result, REFUSED);
  assert.match(run.stdout, /is not valid JSON[^"]*defaults/);
  assert.deepEqual(mainState(), before);
});

test('a subagent and a fork of a session from main have its binding', async (t) => {
  const { box, main, mainState } = await setUp(t);
  const beside = box.worktree(main, 'beside');
  const before = mainState();
  const parent = await runClaude(box, {
    cwd: main,
    args: ['--add-dir', beside],
    steps: [bash(`cd ${beside} && echo a > f; cd ${main}`), subagent('helper')],
    scripts: { helper: [write(`${main}/stray`)] },
  });
  assert.match(parent.calls.at(-1).result, REFUSED);
  const args = ['--resume', parent.sessionId, '--fork-session'];
  const fork = await runClaude(box, { cwd: main, args, steps: [write(`${main}/stray`)] });
  assert.notEqual(fork.sessionId, parent.sessionId);
  assert.match(fork.calls[0].result, REFUSED);
  assert.deepEqual(mainState(), before);
});

test('with the plugin beside `init`, one call is refused once and its repeat runs', async (t) => {
  const { box, main } = await setUp(t);
  const steps = [bash('touch .worktrees/w/f'), bash('touch meant'), bash('touch meant')];
  const run = await runClaude(box, { cwd: main, args: ['--plugin-dir', `${cli}/../..`], steps });
  assert.deepEqual(
    run.calls.map(({ isError }) => isError),
    [false, true, false],
    JSON.stringify(run.calls),
  );
});

test('the command that a firm refusal names is for the user, and frees the session', async (t) => {
  const { box, main, tree } = await setUp(t);
  const turn = { cwd: tree, args: ['--add-dir', main], allow: ['Bash'] };
  const touch = bash(`touch ${main}/meant`);
  const first = await runClaude(box, {
    ...turn,
    steps: [touch, ([{ result }]) => bash(offered(result, 'free it: ')), touch],
  });
  assert.deepEqual(
    first.calls.map(({ isError }) => isError),
    [true, true, true],
  );
  assert.equal((await box.run('sh', ['-c', offered(first.calls[0].result, 'free it: ')])).status, 0);
  const freed = await runClaude(box, {
    ...turn,
    args: [...turn.args, '--continue'],
    steps: [touch, write(`${tree}/own`), touch],
  });
  assert.deepEqual(
    freed.calls.map(({ isError }) => isError),
    [false, false, true],
    JSON.stringify(freed.calls),
  );
});

test('entering and leaving a worktree does not free a session that started in another', async (t) => {
  const { box, main, tree } = await setUp(t);
  const steps = [
    bash(`cd ${main}`),
    { name: 'EnterWorktree', input: { name: 'next' } },
    { name: 'ExitWorktree', input: { action: 'keep' } },
    bash('touch stray'),
  ];
  const { calls } = await runClaude(box, { cwd: tree, args: ['--add-dir', main], steps });
  assert.ok(calls[3].result.includes(`works in the worktree ${tree},`), JSON.stringify(calls));
});

test('a session from main may write there after a look into a worktree, and is refused once after going there', async (t) => {
  const { box, main, tree, sibling } = await setUp(t);
  const [first, second] = [write(`${main}/first`), write(`${main}/second`)];
  const steps = [bash(`cd ${sibling} && git log -1`), first, bash(`cd ${tree}`), second, second];
  const { calls } = await runClaude(box, { cwd: main, steps });
  assert.deepEqual(
    calls.map(({ isError }) => isError),
    [false, false, false, true, false],
    JSON.stringify(calls),
  );
});

const codexShell = (cmd: string, workdir?: string) => ({
  name: 'exec_command',
  input: { cmd, workdir, login: false },
});
const codexTurn = { sandbox: 'danger-full-access', args: ['-m', 'gpt-5.5'] };

test("Codex's workdir binds a session from main, and its fork", async (t) => {
  const { box, main, tree } = await setUp(t, '--agent', 'codex');
  await trustCodexHooks(box, main);
  const run = await runCodex(box, {
    ...codexTurn,
    cwd: main,
    calls: [codexShell('touch f', tree), codexShell('touch stray')],
  });
  assert.match(run.results[1], REFUSED);
  const through = [process.execPath, codexProgram, 'exec', 'fork', run.id];
  const fork = await runCodex(box, {
    ...codexTurn,
    cwd: main,
    through,
    calls: [codexShell('touch meant'), codexShell('touch meant')],
  });
  assert.match(fork.results[0], REFUSED, fork.stderr);
  assert.deepEqual(
    ['stray', 'meant'].map((name) => fs.existsSync(`${main}/${name}`)),
    [false, true],
  );
});

for (const [name, text, key] of [
  ['claude-code/managed-settings.json', '{"allowManagedHooksOnly": true}', 'allowManagedHooksOnly'],
  ['claude-code/managed-settings.d/10-hooks.json', '{"disableAllHooks": true}', 'disableAllHooks'],
  [
    'claude-code/managed-settings.json',
    '{"strictPluginOnlyCustomization": ["hooks"]}',
    'strictPluginOnlyCustomization',
  ],
  ['codex/requirements.toml', 'allow_managed_hooks_only = true', 'allow_managed_hooks_only'],
  ['codex/requirements.toml', '[features]\nhooks = false', 'features.hooks'],
  ['codex/managed_config.toml', '[features]\nhooks = false', 'features.hooks'],
  ['codex/config.toml', '[features]\nhooks = false', 'features.hooks'],
]) {
  test(`\`status\` reports ${key} in ${name}, which does turn the hooks off`, async (t) => {
    const isCodex = name.startsWith('codex');
    const { box, main, tree } = await setUp(t, ...(isCodex ? ['--agent', 'codex'] : []));
    const managed = await withManagedFile(box, name, text);
    if (!managed) return t.skip('It needs bubblewrap.');
    const command = `touch ${main}/unguarded`;
    if (isCodex) {
      await trustCodexHooks(box, tree);
      await runCodex(box, {
        ...codexTurn,
        cwd: tree,
        command,
        through: [...managed, process.execPath, codexProgram, 'exec'],
      });
    } else
      await runClaude(box, {
        cwd: tree,
        args: ['--add-dir', main],
        steps: [bash(command)],
        through: [...managed, claudeProgram],
      });
    assert.ok(fs.existsSync(`${main}/unguarded`));
    const { status, stdout } = await box.run(
      managed[0],
      [...managed.slice(1), process.execPath, cli, 'status', '--check'],
      { cwd: tree },
    );
    assert.equal(status, 1);
    assert.ok(stdout.includes(`"${key}" in the managed`), stdout);
  });
}

test("a fork in pi starts with its parent's binding, and does not take it up again when it is resumed", async (t) => {
  const { box, main, tree } = await setUp(t, '--agent', 'pi');
  const touching = (...paths: string[]) =>
    paths.map((path) => ({ name: 'bash', input: { command: `touch ${path}` } }));
  await runPi(box, { cwd: main, calls: touching(`${tree}/f`) });
  const [parent] = await box.json(['sessions'], { cwd: main });
  const fork = await runPi(box, { cwd: main, args: ['--fork', parent.id], calls: touching('a', 'a') });
  const resumed = await runPi(box, { cwd: main, args: ['--continue'], calls: touching('b') });
  assert.deepEqual(
    [...fork.results, ...resumed.results].map((result) => REFUSED.test(result)),
    [true, false, false],
  );
});
