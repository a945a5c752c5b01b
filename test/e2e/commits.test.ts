import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { bash, isolatedSubagent, runClaude } from '../support/claude.ts';
import { runCodex } from '../support/codex.ts';
import { commitFile, createGitBox } from '../support/commits.ts';
import { runPi } from '../support/pi.ts';

const box = createGitBox({ after });
before(() => box.ok(['init']));

const sessionOf = async (cwd: string, target: string) =>
  (await box.json(['why', target], { cwd })).sessions[0];

async function assertRefused(app: string, transcript: string, agent: string) {
  fs.copyFileSync(transcript, join(app, 'notes.txt'));
  const { stderr } = await box.trySh(app, 'git add notes.txt; git commit -qm notes');
  assert.match(stderr, new RegExp(`notes.txt: a transcript of ${agent}`));
}

test("under husky, Claude Code's commits are checked and linked in main and in its own worktrees", async () => {
  const app = box.newRepo({
    '.gitignore': 'node_modules\n.claude\n',
    '.husky/pre-commit': 'echo "team hook ran"\n',
  });
  await box.husky(app);
  await box.ok(['init'], { cwd: app });
  await box.husky(app);
  const leak =
    'cp ~/.claude/projects/*/"$CLAUDE_CODE_SESSION_ID".jsonl chat; git add -A; git commit -qm leak';
  const run = await runClaude(box, {
    cwd: app,
    prompt: 'Add the files',
    steps: [
      bash(commitFile('a')),
      isolatedSubagent('helper'),
      () => {
        box.git(app, 'commit', '--allow-empty', '-m', 'by a person');
        return { name: 'EnterWorktree', input: { name: 'w1' } };
      },
      bash(commitFile('b')),
      bash(leak),
    ],
    scripts: { helper: [bash(`${commitFile('c')}; git tag by-helper`)] },
  });
  const resultOf = (command: string) => run.calls.find(({ input }) => input['command'] === command).result;
  assert.match(resultOf(commitFile('a')), /team hook ran/);
  assert.match(resultOf(commitFile('b')), /team hook ran/);
  assert.match(resultOf(leak), /chat: a transcript of claude/);
  assert.deepEqual(
    ['main~', 'main', 'by-helper', 'worktree-w1'].map((commit) => box.linked(app, commit)),
    [[run.sessionId], [], [run.sessionId], [run.sessionId]],
  );
  const { prompts, transcript } = await sessionOf(app, 'a:1');
  assert.deepEqual(prompts, ['Add the files [[script:main]]']);
  assert.match(transcript, /worktrees-w1\/[\w-]+\.jsonl$/);
});

test('with a tracked hooks folder, Claude Code still makes its worktrees, and both sets of hooks run there', async () => {
  const app = box.newRepo({ '.gitignore': '.claude\n' });
  box.write(join(app, '.githooks/pre-commit'), '#!/bin/sh\necho "team hook ran"\n', 0o755);
  await box.sh(app, 'git add -A; git commit -qm hooks; git config core.hooksPath .githooks');
  await box.ok(['init'], { cwd: app });
  const steps = [{ name: 'EnterWorktree', input: { name: 'w1' } }, bash(commitFile('a'))];
  const run = await runClaude(box, { cwd: app, steps });
  assert.match(run.calls[1].result, /team hook ran/, run.calls[0].result);
  assert.deepEqual(box.linked(app, 'worktree-w1'), [run.sessionId]);
});

test("Codex's commit is linked to its thread, and in a copy to that thread's copy", async () => {
  const app = await box.hookedRepo();
  const run = await runCodex(box, {
    cwd: app,
    prompt: 'Add a',
    command: commitFile('a'),
    sandbox: 'danger-full-access',
  });
  const original = await sessionOf(app, 'HEAD');
  assert.deepEqual([original.id, original.agent, original.prompts], [run.id, 'codex', ['Add a']]);
  const { projects } = JSON.parse(box.read(join(box.config, 'rootbound/registry.json')));
  assert.deepEqual(projects.find(({ path }) => path === app).sessions[0].transcript, {
    path: original.transcript,
  });
  await box.ok(['cp', app, 'copy']);
  await box.ok(['mv', 'copy', 'moved-copy']);
  const [listed] = await box.json(['sessions', '-C', 'moved-copy']);
  const copied = await sessionOf(box.path('moved-copy'), 'HEAD');
  assert.notEqual(copied.id, run.id);
  assert.deepEqual([copied.id, copied.transcript, copied.prompts], [listed.id, listed.transcript, ['Add a']]);
  await assertRefused(app, original.transcript, 'codex');
});

test("pi's transcript is refused", async () => {
  const app = await box.hookedRepo();
  await runPi(box, { cwd: app });
  const [{ transcript }] = await box.json(['sessions'], { cwd: app });
  await assertRefused(app, transcript, 'pi');
});
