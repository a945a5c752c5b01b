import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { installRootbound, setUpProject, tellStory } from '../demo/story.ts';
import { PROBE } from '../mcp/proxy/connect.ts';
import { bash, claudeCommand, IN_BACKGROUND, isolatedSubagent, runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';
import { installTarball } from '../support/tarball.ts';

const box = createSandbox({ after });
let app: string;
let byHand: string;

before(async () => {
  app = await setUpProject(box);
  byHand = join(app, 'trees/by-hand');
  await claudeCommand(box, ['mcp', 'add', 'probe', '--', ...PROBE], { cwd: app });
  await installRootbound(box, app, [(await installTarball(box)).command], ['files', 'grep', 'probe']);
});

test('every call is answered from its own checkout, and the model is told which', async () => {
  const answers = await tellStory(box, app);
  assert.deepEqual(
    answers.filter(({ expected, actual }) => expected !== actual),
    [],
  );
  const places = Object.fromEntries(
    answers.map(({ stop, actual }) => [stop, actual.replace(/agent-\w+/, 'agent')]),
  );
  assert.deepEqual(places, {
    launch: 'main',
    'cd into a worktree': 'trees/by-hand',
    EnterWorktree: '.claude/worktrees/feature',
    '--continue': '.claude/worktrees/feature',
    ExitWorktree: 'main',
    'parent of subagents': 'main',
    'subagent one': '.claude/worktrees/agent',
    'subagent two': '.claude/worktrees/agent',
  });
  assert.equal(new Set(answers.map(({ actual }) => actual)).size, 5);
  for (const { stop, shown, actual } of answers) {
    // The continued session was started in the worktree, which is its workspace.
    if (stop === 'launch' || stop === '--continue') assert.doesNotMatch(shown, /repo_root/);
    else assert.ok(shown.includes(`repo_root: ${actual === 'main' ? app : join(app, actual)}`), shown);
  }
});

test('from a hand-made worktree, neither Write nor a proxied tool reaches main', async () => {
  const stray = join(app, 'stray.txt');
  const run = await runClaude(box, {
    cwd: app,
    steps: [
      bash('cd trees/by-hand'),
      { name: 'Write', input: { file_path: stray, content: 'x' } },
      { name: 'mcp__files__write_file', input: { path: stray, content: 'x' } },
      { name: 'mcp__files__write_file', input: { path: 'meant.txt', content: 'x' } },
    ],
  });
  for (const { isError, result } of run.calls.slice(1, 3)) {
    assert.ok(isError && result.includes(`You probably meant ${byHand}/stray.txt`), result);
  }
  assert.deepEqual([stray, join(app, 'meant.txt'), join(byHand, 'meant.txt')].map(fs.existsSync), [
    false,
    false,
    true,
  ]);
});

test("a subagent's resource read, which has no id, is answered from its worktree", async () => {
  const read = { name: 'ReadMcpResourceTool', input: { server: 'probe', uri: 'probe://cwd' } };
  const { calls } = await runClaude(box, {
    cwd: app,
    steps: [isolatedSubagent('a'), read],
    scripts: { a: [bash('pwd'), read] },
  });
  const [, { result: worktree }, inside, outside] = calls;
  assert.ok(
    inside.result.includes(`served from ${worktree}"`) && inside.result.includes(`repo_root: ${worktree}`),
    inside.result,
  );
  assert.ok(worktree !== app && outside.result.includes(`served from ${app}"`), outside.result);
});

test("two subagents that share a tool use id never get each other's checkout", async () => {
  const script = (name) => [bash('pwd'), { name: 'mcp__probe__look', input: { name }, id: 'call_0' }];
  const { calls } = await runClaude(box, {
    cwd: app,
    steps: [[isolatedSubagent('a', IN_BACKGROUND), isolatedSubagent('b', IN_BACKGROUND)]],
    scripts: { a: script('a'), b: script('b') },
  });
  for (const name of ['a', 'b']) {
    const [shell, probe] = calls.filter((call) => call.script === name);
    assert.ok(probe.result.startsWith(`{"cwd":"${shell.result}"`), probe.result);
  }
});

test('the client runs a repeated tool use id twice, but the server sees it once', async () => {
  const pay = { name: 'mcp__probe__pay', id: 'toolu_repeated' };
  const log = box.write('payments.log', '');
  const run = await runClaude(box, { cwd: app, steps: [pay, pay], env: { PROBE_LOG: log } });
  assert.equal(box.read(log).match(/^pay /gm).length, 1);
  assert.equal(
    run.events.filter((event) => JSON.stringify(event).includes('already consumed the slot')).length,
    1,
  );
});

test('Read, Grep and Glob start no hook', async () => {
  const steps = [
    { name: 'Read', input: { file_path: join(app, 'README.md') } },
    { name: 'Grep', input: { pattern: 'app' } },
    { name: 'Glob', input: { pattern: '*.md' } },
    { name: 'mcp__probe__look' },
  ];
  const run = await runClaude(box, { cwd: app, steps, args: ['--include-hook-events'] });
  assert.deepEqual(
    run.calls.filter(({ isError }) => isError),
    [],
  );
  const started = run.events.filter(
    (event) => event.subtype === 'hook_started' && event.hook_event.includes('ToolUse'),
  );
  assert.deepEqual(
    started.map((event) => event.hook_name),
    ['PreToolUse:mcp__probe__look'],
  );
});
