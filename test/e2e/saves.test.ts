// The same accidents with each real client, and with `serve`. Each destroys other files, so one session holds them all.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { filesOf, restoreIn, savesIn, shell } from '../saves/support.ts';
import { bash, IN_BACKGROUND, isolatedSubagent, runClaude } from '../support/claude.ts';
import { trustCodexHooks } from '../support/codex-trust.ts';
import { runCodex } from '../support/codex.ts';
import { geminiSettings, runGemini } from '../support/gemini.ts';
import { runOpencode } from '../support/opencode.ts';
import { runPi } from '../support/pi.ts';
import { createSandbox, eventually, repository, type Sandbox } from '../support/sandbox.ts';
import { serveStdio } from '../support/serve.ts';

interface Client {
  setUp(box: Sandbox, cwd: string): Promise<unknown>;
  shell(command: string): object;
  write(file: string, content: string): object;
  /** Gives what the model was told of each call. */
  run(box: Sandbox, turn: { cwd: string; calls }): Promise<string[]>;
  hasTurns?: false;
}

const COMMITTED = {
  ...Object.fromEntries(['one', 'two', 'three', 'four', '.env.example'].map((name) => [name, `${name}\n`])),
  '.gitignore': '.env\ndata/\n',
  'wipe.js': "require('fs').rmSync(process.argv[2]);",
};

const ACCIDENTS = {
  one: 'git checkout -- one',
  two: 'git show HEAD:two > two',
  'notes/plan': 'rm -r notes',
  '.env': 'cp .env.example .env',
  three: 'git stash push -q three && git stash drop -q',
  four: 'git reset -q --hard',
  'data/rows': 'git clean -fdxq -e .env',
};

async function accidents(t: TestContext, client: Client) {
  const box = createSandbox(t);
  const app = box.repo('app', COMMITTED);
  const [tree, other] = ['tree', 'other'].map((name) => box.worktree(app, name));
  for (const file of [...Object.keys(ACCIDENTS), 'loose', '../tree/draft', '../other/wip'])
    box.write(join(app, file), `The user's work in ${file}\n`);
  const before = [app, tree, other].map(filesOf);
  await client.setUp(box, app);
  const calls = [
    client.write(join(app, 'fresh'), 'fresh\n'),
    client.shell('node wipe.js fresh'),
    ...Object.values(ACCIDENTS).map((command) => client.shell(command)),
    client.shell('git worktree remove --force ../tree'),
    client.shell('node wipe.js ../other/wip'),
    client.write(join(app, 'last'), 'last\n'),
  ];
  const results = await client.run(box, { cwd: app, calls });
  assert.equal(results.length, calls.length, results.join('\n'));
  assert.deepEqual(
    [fs.readdirSync(app).sort(), fs.existsSync(tree)],
    [['.env', '.git', 'last', ...Object.keys(COMMITTED)].sort(), false],
    results.join('\n'),
  );

  await t.test("the model is told when the user's work is gone, and not of its own", () => {
    assert.doesNotMatch(results[1], /rootbound/);
    for (const [index, file] of [...Object.keys(ACCIDENTS), 'draft', 'wip'].entries())
      assert.match(results[index + 2], new RegExp(`uncommitted work in .*: .*${file}.*rootbound restore`));
  });
  if (client.hasTurns !== false) {
    await t.test('the prompt and the end of the turn are saved', async () => {
      const points = () => savesIn(box, app);
      await eventually(
        async () =>
          (await points()).some(({ moment, files }) => moment === 'turn-end' && files.includes('last')),
        'the end of the turn',
      );
      assert.equal((await points()).at(-1).moment, 'prompt');
    });
  }
  await t.test('all of it comes back', async () => {
    await restoreIn(box, app, ['.env', '../tree']);
    await restoreIn(box, other);
    while ((await restoreIn(box, app)).startsWith('Restored'));
    assert.equal(box.read('app/fresh'), 'fresh\n');
    shell(box, app, 'rm fresh last');
    assert.deepEqual([app, tree, other].map(filesOf), before);
  });
}

const init = (agent: string) => (box: Sandbox, cwd: string) => box.ok(['init', '--agent', agent], { cwd });

const claude = (args: string[] = []): Omit<Client, 'setUp'> => ({
  shell: bash,
  write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  async run(box, { cwd, calls }) {
    const { requests } = await runClaude(box, { cwd, steps: calls, args });
    const turns = requests.at(-1).messages.map((message) => JSON.stringify(message));
    // A hook's words may come in a message of their own, after the result.
    return turns.join('').split('"type":"tool_use"').slice(1);
  },
});

test('Claude Code', (t) => accidents(t, { ...claude(), setUp: (box, cwd) => box.ok(['init'], { cwd }) }));

test('Claude Code with the plugin', (t) =>
  accidents(t, { ...claude(['--plugin-dir', repository]), setUp: async () => {} }));

test('Codex', (t) =>
  accidents(t, {
    setUp: (box, cwd) => init('codex')(box, cwd).then(() => trustCodexHooks(box, cwd)),
    shell: (cmd) => ({ name: 'exec_command', input: { cmd, login: false } }),
    write: (file, content) => ({
      name: 'apply_patch',
      input: `*** Begin Patch\n*** Add File: ${file}\n+${content}*** End Patch`,
    }),
    async run(box, turn) {
      const { requests } = await runCodex(box, {
        ...turn,
        sandbox: 'danger-full-access',
        args: ['-m', 'gpt-5.5'],
      });
      return JSON.stringify(requests.at(-1).input)
        .split(/"type":"(?:function|custom_tool)_call"/)
        .slice(1);
    },
  }));

test('Gemini CLI', (t) =>
  accidents(t, {
    setUp(box, cwd) {
      box.write('home/.gemini/settings.json', JSON.stringify(geminiSettings));
      return init('gemini')(box, cwd);
    },
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    run: async (box, turn) => (await runGemini(box, turn)).results.map((result) => JSON.stringify(result)),
  }));

test('OpenCode', (t) =>
  accidents(t, {
    setUp: init('opencode'),
    shell: (command) => ({ name: 'bash', input: { command, description: 'A command' } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
    run: async (box, turn) => (await runOpencode(box, { ...turn, args: ['--auto'] })).results,
  }));

test('pi', (t) =>
  accidents(t, {
    setUp: init('pi'),
    shell: (command) => ({ name: 'bash', input: { command } }),
    write: (path, content) => ({ name: 'write', input: { path, content } }),
    run: async (box, turn) => (await runPi(box, turn)).results,
  }));

test('serve, with no hooks', (t) =>
  accidents(t, {
    setUp: async () => {},
    shell: (command) => ['bash', { command }],
    write: (file, content) => ['bash', { command: `printf '${content}' >> ${file}` }],
    async run(box, { cwd, calls }) {
      const { ok } = await serveStdio(t, box, cwd);
      const results = [];
      for (const [name, input] of calls) results.push(await ok(name, input));
      return results;
    },
    hasTurns: false,
  }));

test('resume --worktree makes a removed worktree again with its files, though its branch was deleted', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const tree = box.worktree(app, 'tree');
  await box.ok(['init'], { cwd: app });
  await runClaude(box, { cwd: tree, steps: [bash('echo idea > draft')] });
  shell(box, app, 'git worktree remove --force ../tree; git branch -D tree');
  box.write(
    'bin/claude',
    `#!/bin/sh\necho "resumed with $(cat draft) on $(git branch --show-current)"\n`,
    0o755,
  );
  const env = { PATH: `${box.path('bin')}:${box.env.PATH}` };
  const [{ id }] = await box.json(['sessions'], { cwd: app });
  assert.match(await box.ok(['resume', id, '--worktree'], { cwd: app, env }), /resumed with idea on tree/);
});

const DISCARD_IDEA = [
  { name: 'EnterWorktree', input: { name: 'idea' } },
  bash('echo idea > draft'),
  { name: 'ExitWorktree', input: { action: 'remove', discard_changes: true } },
];

/** A write that the tracer cannot see. */
const writeUnseen = (text: string) => bash(`node -e "fs.writeFileSync('dr' + 'aft', '${text}')"`);

async function withOwnWorktrees(t: TestContext) {
  const box = createSandbox(t);
  const app = box.repo('app', { '.gitignore': '.claude/\n' });
  await box.ok(['init'], { cwd: app });
  const folder = join(app, '.claude/worktrees');
  async function restore(name: string) {
    const said = await box.ok(['restore', name], { cwd: app });
    return { said, draft: box.read(join(folder, name, 'draft')) };
  }
  function removeTheOnlyOne(): string {
    const [name, ...others] = fs.readdirSync(folder);
    assert.deepEqual(others, []);
    box.git(app, 'worktree', 'remove', '--force', '--force', name);
    return name;
  }
  return { box, app, restore, removeTheOnlyOne };
}

test('a worktree that ExitWorktree has discarded comes back', async (t) => {
  const { box, app, restore } = await withOwnWorktrees(t);
  await runClaude(box, { cwd: app, steps: DISCARD_IDEA });
  const { said, draft } = await restore('idea');
  assert.match(said, /before ExitWorktree/);
  assert.equal(draft, 'idea\n');
});

test("a subagent's worktree that a person has removed comes back", async (t) => {
  const { box, app, restore, removeTheOnlyOne } = await withOwnWorktrees(t);
  const scripts = { helper: [writeUnseen('helper')] };
  await runClaude(box, { cwd: app, steps: [isolatedSubagent('helper')], scripts });
  const { said, draft } = await restore(removeTheOnlyOne());
  assert.match(said, /at the end of a turn/);
  assert.equal(draft, 'helper');
});

test('what a background subagent writes after a save point of its parent comes back too', async (t) => {
  const { box, app, restore, removeTheOnlyOne } = await withOwnWorktrees(t);
  let [hasWritten, hasExited] = [false, false];
  const when = (isDue: () => boolean, step) => () => eventually(isDue, 'the other agent').then(() => step);
  const [enter, ...rest] = DISCARD_IDEA;
  await runClaude(box, {
    cwd: app,
    allow: ['EnterWorktree', 'Bash'],
    steps: [
      isolatedSubagent('helper', IN_BACKGROUND),
      when(() => hasWritten, enter),
      ...rest,
      () => ((hasExited = true), 'done'),
    ],
    scripts: {
      helper: [
        writeUnseen('early'),
        () => ((hasWritten = true), when(() => hasExited, writeUnseen('late'))()),
      ],
    },
  });
  assert.equal((await restore(removeTheOnlyOne())).draft, 'late');
});
