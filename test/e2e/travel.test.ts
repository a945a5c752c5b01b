// Sessions of the real clients go to another machine, on, back, and on at both ends.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, claudeCommand, runClaude, subagent } from '../support/claude.ts';
import { runCodex } from '../support/codex.ts';
import { twoMachines } from '../support/machines.ts';
import { runPi } from '../support/pi.ts';
import { slugPath } from '../support/stores.ts';

const CLIENTS = {
  claude: { run: runClaude, last: ['--continue'], open: ({ id }) => ['--resume', id] },
  pi: { run: runPi, last: ['-c'], open: ({ transcript }) => ['--session', transcript] },
  codex: { run: runCodex, last: ['resume', '--last'], open: ({ id }) => ['resume', id] },
};

for (const [agent, { run, last, open }] of Object.entries(CLIENTS)) {
  test(`a ${agent} session stays one there and back, and forks once when both ends go on`, async (t) => {
    const { desktop, laptop, send, list } = twoMachines(t);
    const WORDS = ['AT-FIRST', 'ON-THE-LAPTOP', 'BACK-HOME', 'ONLY-DESKTOP', 'ONLY-LAPTOP'];
    async function say(machine, prompt: string, args: string[]) {
      const command = `touch ${prompt}`;
      const turn = await run(machine, {
        cwd: machine.project,
        prompt,
        args,
        command,
        steps: [bash(command)],
      });
      assert.ok(fs.existsSync(join(machine.project, prompt)), `it works in this clone\n${turn.stderr}`);
      return WORDS.filter((word) => turn.sent(word));
    }
    await say(desktop, WORDS[0], []);
    assert.deepEqual((await send(desktop, laptop)).counts, { sessions: 1, [agent]: 1, added: 1 });
    assert.equal((await send(laptop, desktop)).changed, 0);
    assert.deepEqual(await say(laptop, WORDS[1], last), WORDS.slice(0, 2));
    assert.equal((await send(laptop, desktop)).counts.extended, 1);
    assert.deepEqual(await say(desktop, WORDS[2], last), WORDS.slice(0, 3));
    assert.equal((await send(desktop, laptop)).counts.extended, 1);

    await say(desktop, WORDS[3], last);
    assert.deepEqual(await say(laptop, WORDS[4], last), WORDS.toSpliced(3, 1));
    const [{ id }] = await list(laptop);
    assert.equal((await send(desktop, laptop)).counts.forked, 1);
    assert.equal((await send(laptop, desktop)).counts.forked, 1);
    assert.equal((await send(desktop, laptop)).changed, 0);
    const sessions = await list(laptop);
    assert.deepEqual([sessions.length, (await list(desktop)).length], [2, 2]);
    assert.deepEqual(
      await say(laptop, 'fork', open(sessions.find((each) => each.id !== id))),
      WORDS.slice(0, 4),
    );
  });
}

test("a Codex fork takes its parent's history along, and comes back with its new turns", async (t) => {
  const { desktop, laptop, send } = twoMachines(t);
  const parent = await runCodex(desktop, { cwd: desktop.project, prompt: 'THE-PARENT' });
  const { id } = await runCodex(desktop, {
    cwd: desktop.project,
    prompt: 'THE-FORK',
    args: ['fork', parent.id],
  });
  await send(desktop, laptop, '--session', id);
  const there = await runCodex(laptop, { cwd: laptop.project, prompt: 'THERE', args: ['resume', id] });
  assert.deepEqual(
    [there.sent('THE-PARENT'), there.sent('THE-FORK'), there.output],
    [true, true, laptop.project],
    there.stderr,
  );
  assert.equal((await send(laptop, desktop)).counts.extended, 1);
  const back = await runCodex(desktop, { cwd: desktop.project, args: ['resume', id] });
  assert.deepEqual(
    [back.sent('THE-PARENT'), back.sent('THERE'), back.output],
    [true, true, desktop.project],
    back.stderr,
  );
});

test('an imported worktree session has its worktree, rewind, saved results and subagent', async (t) => {
  const { desktop, laptop, send } = twoMachines(t);
  const env = { CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING: '1' };
  const file_path = join(desktop.project, '.claude/worktrees/w/src/a.txt');
  const first = await runClaude(desktop, {
    cwd: desktop.project,
    env,
    steps: [
      { name: 'EnterWorktree', input: { name: 'w' } },
      { name: 'Read', input: { file_path } },
      { name: 'Write', input: { file_path, content: 'the second' } },
      bash('seq 1 30000'),
      bash('git commit --quiet --all --message Second'),
      subagent('helper', { prompt: 'OLD-TASK [[script:helper]]' }),
    ],
    scripts: { helper: [] },
  });
  laptop.git(laptop.project, 'fetch', '--quiet');
  await send(desktop, laptop);

  const worktree = join(laptop.project, '.claude/worktrees/w');
  const transcript = slugPath(laptop, worktree, `${first.sessionId}.jsonl`);
  const [, to] = /agent-(\w+)\.jsonl/.exec(fs.readdirSync(transcript.replace('.jsonl', '/subagents')).join());
  const args = ['--resume', first.sessionId];
  const next = await runClaude(laptop, {
    cwd: laptop.project,
    env,
    args,
    steps: [
      bash('pwd'),
      { name: 'SendMessage', input: { to, summary: 'again', message: '[[script:again]]' } },
    ],
    scripts: { again: [bash('pwd')] },
  });
  const folders = next.calls.filter(({ name }) => name === 'Bash').map(({ result }) => result.trim());
  assert.deepEqual(folders, [worktree, worktree]);
  assert.ok(
    next.requests.some(({ messages }) => /OLD-TASK/.test(JSON.stringify(messages[0]))),
    'the subagent has its history',
  );
  const [, saved] = /saved to: (.*?\.txt)/.exec(JSON.stringify(next.requests));
  assert.ok(saved.startsWith(laptop.config) && fs.existsSync(saved), saved);

  const [, turn] = /"file-history-snapshot","messageId":"([^"]+)/.exec(laptop.read(transcript));
  const { stderr } = await claudeCommand(laptop, ['-p', ...args, '--rewind-files', turn], {
    cwd: worktree,
    env,
  });
  assert.deepEqual(
    [laptop.read(join(worktree, 'src/a.txt')), desktop.read(file_path)],
    ['first', 'the second'],
    stderr,
  );
});
