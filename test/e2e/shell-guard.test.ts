import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, isolatedSubagent, runClaude } from '../support/claude.ts';
import { cli, createSandbox } from '../support/sandbox.ts';

const write = (file_path: string) => ({ name: 'Write', input: { file_path, content: 'x' } });
const refused = ({ calls }) => calls.map(({ result }) => /works in the worktree/.test(result));

async function setUp(t) {
  const box = createSandbox(t);
  const main = box.repo('app', { 'README.md': 'main\n', '.gitignore': '.worktrees/\n.claude/\n' });
  await box.ok(['init'], { cwd: main });
  const changed = (checkout = main) => box.git(checkout, 'status', '--porcelain');
  return { box, main, tree: box.worktree(main, 'app/.worktrees/w'), changed };
}

test('from a worktree, a command may read main and land work there, and change nothing else', async (t) => {
  const { box, main, tree } = await setUp(t);
  box.write(`${main}/README.md`, 'unsaved\n');
  const monitor = {
    command: `rm ${main}/README.md`,
    description: 'Watch',
    timeout_ms: 5000,
    persistent: false,
  };
  const steps = [
    bash(`git -C ${main} reset --hard`),
    bash('echo x > ../../README.md'),
    { name: 'Monitor', input: monitor },
    bash(`cp ${main}/README.md copy && git add copy && git commit -qm Copy`),
    bash(`git -C ${main} merge -q --ff-only w`),
  ];
  const run = await runClaude(box, { cwd: tree, steps, allow: ['Bash'] });
  assert.deepEqual(refused(run), [true, true, true, false, false], JSON.stringify(run.calls));
  assert.deepEqual([box.read(`${main}/README.md`), box.read(`${main}/copy`)], ['unsaved\n', 'unsaved\n']);
});

test('a session that has written in a worktree stays bound after a cd to main, and after a move', async (t) => {
  const { box, main, tree, changed } = await setUp(t);
  const run = await runClaude(box, {
    cwd: main,
    steps: [
      bash('cd .worktrees/w'),
      write(`${tree}/new`),
      bash(`cd ${main} && git log -1`),
      write(`${main}/stray`),
      bash('touch stray'),
      bash('touch .worktrees/w/more'),
    ],
  });
  assert.deepEqual(refused(run), [false, false, false, true, true, false]);
  assert.equal(changed(), '');

  await box.ok(['mv', 'app', 'shop']);
  const cwd = box.path('shop');
  const again = { cwd, args: ['--continue'], steps: [bash('touch other')] };
  const held = await runClaude(box, again);
  assert.deepEqual(refused(held), [true]);
  await runClaude(box, again);
  assert.equal(changed(cwd), '?? other');
});

test("a look, a subagent's worktree, and one that was left bind nothing", async (t) => {
  const { box, main, changed } = await setUp(t);
  const run = await runClaude(box, {
    cwd: main,
    steps: [
      bash('cd .worktrees/w'),
      bash('git status && cat README.md'),
      bash(`cd ${main}`),
      isolatedSubagent('helper'),
      bash('touch one'),
      { name: 'EnterWorktree', input: { name: 'feature' } },
      bash('touch unmerged'),
      { name: 'ExitWorktree', input: { action: 'keep' } },
      bash('touch two'),
    ],
    scripts: { helper: [bash('touch own'), bash(`touch ${main}/stray`)] },
  });
  assert.equal(changed(), '?? one\n?? two', JSON.stringify(run.calls));
});

test('a session that came from main is free once its work is merged', async (t) => {
  const { box, main, changed } = await setUp(t);
  const run = await runClaude(box, {
    cwd: main,
    steps: [
      bash('cd .worktrees/w'),
      bash('touch work && git add work && git commit -qm Work'),
      bash(`cd ${main}`),
      bash('touch early'),
      bash('git merge -q w'),
      bash('touch late'),
    ],
  });
  assert.deepEqual(refused(run), [false, false, false, true, false, false]);
  assert.equal(changed(), '?? late');
});

test('a session of a hand-made worktree that is resumed from main is told, and commits nothing there', async (t) => {
  const { box, main, tree } = await setUp(t);
  const { sessionId } = await runClaude(box, { cwd: tree });
  const steps = [bash('git commit --allow-empty -m Resumed')];
  const run = await runClaude(box, { cwd: main, args: ['--resume', sessionId], steps });
  assert.ok(run.sent(`works in the worktree ${tree}, but was resumed in ${main}`));
  for (const way of [` resume ${sessionId}`, ` bind ${main} --session ${sessionId}`])
    assert.ok(run.calls[0].result.includes(way), run.calls[0].result);

  fs.symlinkSync(
    join(import.meta.dirname, '../tools/node_modules/.bin/claude'),
    join(box.folder('bin'), 'claude'),
  );
  const env = { PATH: `${box.path('bin')}:${box.env.PATH}` };
  await runClaude(box, {
    cwd: main,
    env,
    steps,
    through: [process.execPath, cli, 'resume', sessionId, '--'],
  });
  assert.deepEqual(
    [main, tree].map((checkout) => box.git(checkout, 'log', '-1', '--format=%s')),
    ['First', 'Resumed'],
  );
});
