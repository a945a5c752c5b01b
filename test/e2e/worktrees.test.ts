// Real clients side by side.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  bash,
  claudeEnv,
  claudeProgram,
  IN_BACKGROUND,
  isolatedSubagent,
  runClaude,
} from '../support/claude.ts';
import { trustCodexHooks } from '../support/codex-trust.ts';
import { runCodex } from '../support/codex.ts';
import { geminiSettings, runGemini } from '../support/gemini.ts';
import { startMessagesApi } from '../support/messages-api.ts';
import { runOpencode } from '../support/opencode.ts';
import { runPi } from '../support/pi.ts';
import { runningSession } from '../support/running.ts';
import { createSandbox, eventually, type Sandbox } from '../support/sandbox.ts';

/** A command that keeps its session running until it is let go. */
function pause(box: Sandbox, name = 'pause') {
  const [reached, released] = [box.path(`${name}-reached`), box.path(`${name}-released`)];
  return {
    command: `sh ${box.write(`${name}.sh`, `: >${reached}; while [ -e ${reached} ] && [ ! -e ${released} ]; do sleep 0.1; done`)}`,
    reached: () => eventually(() => fs.existsSync(reached), `the session to reach ${name}`, 170_000),
    release: () => box.write(released, ''),
  };
}

const write = (file_path: string) => ({ name: 'Write', input: { file_path, content: 'work in progress\n' } });

test('Claude Code sessions in one project', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', {
    '.gitignore': '.claude\nnode_modules\n',
    'a.txt': 'a\n',
    'lib/package.json': '{}',
  });
  fs.symlinkSync('../lib', join(box.folder('app/node_modules'), 'lib'));
  const tree = box.worktree(main, join(main, '.claude/worktrees/w'));
  await box.ok(['init'], { cwd: main });
  box.write(join(tree, 'a.txt'), 'stashed\n');
  box.git(tree, 'stash');

  const [waiting, subagent] = [pause(box), pause(box, 'subagent')];
  let client;
  const first = runClaude(box, {
    cwd: tree,
    prompt: 'Retry uploads',
    steps: [write(join(tree, 'retry.txt')), bash(waiting.command)],
    onStart: (child) => (client = child),
  });
  await waiting.reached();
  const rows = await box.json(['worktrees'], { cwd: main });

  const agentOf = (calls, script: string) =>
    /agentId: (\w+)/.exec(calls.find(({ input }) => input.description === script).result)[1];
  const removing = (script: string) => (calls) =>
    bash(`rm -rf .claude/worktrees/agent-${agentOf(calls, script)}`, { description: `remove ${script}` });
  const second = await runClaude(box, {
    cwd: main,
    allow: ['Bash', 'TaskStop'],
    scripts: { finished: [bash('echo x > f')], running: [bash('echo x > g'), bash(subagent.command)] },
    steps: [
      bash('git worktree remove --force .claude/worktrees/w'),
      { name: 'Read', input: { file_path: join(tree, 'retry.txt') } },
      write(join(tree, 'retry.txt')),
      bash('git stash && git stash pop'),
      isolatedSubagent('finished'),
      removing('finished'),
      isolatedSubagent('running', IN_BACKGROUND),
      (calls) => subagent.reached().then(() => removing('running')(calls)),
      (calls) => ({ name: 'TaskStop', input: { task_id: agentOf(calls, 'running') } }),
      async (calls) => {
        const lock = join(main, '.git/worktrees', `agent-${agentOf(calls, 'running')}`, 'locked');
        await eventually(() => !fs.existsSync(lock), 'the subagent to stop');
        return removing('running')(calls);
      },
      async () => {
        client.kill('SIGKILL');
        waiting.release();
        await first;
        return bash('git worktree remove --force .claude/worktrees/w');
      },
    ],
  });
  const [remove, , edit, pop, , finished, , running, , stopped, afterKill] = second.calls.filter(
    ({ script }) => script === 'main',
  );
  const { sessionId, requests, sent } = await first;

  await t.test('worktrees shows the running session in its worktree', () => {
    const [{ id, agent, live, title }] = rows[1].sessions;
    assert.deepEqual(
      [rows[1].path, id, agent, live, rows[1].uncommitted],
      [tree, sessionId, 'claude', true, 1],
    );
    assert.match(title, /^Retry uploads/);
  });
  await t.test('its work is neither removed nor overwritten', () => {
    for (const { result } of [remove, edit])
      assert.match(result, new RegExp(`${sessionId} \\("Retry uploads.*retry\\.txt`));
  });
  await t.test("its worktree's stash entry is not popped", () => assert.match(pop.result, /share one stash/));
  await t.test("a running subagent's worktree is not removed", () =>
    assert.match(running.result, /a running subagent/),
  );
  await t.test('that of a subagent which has finished, or was stopped, is', () => {
    assert.deepEqual([finished.isError, stopped.isError], [false, false], finished.result + stopped.result);
  });
  await t.test('so is that of a session which was killed', () =>
    assert.ok(!fs.existsSync(tree), afterKill.result),
  );
  await t.test('the model is told once that an import leads to main', () => {
    assert.ok(sent(`lib leads to ${main}/lib`));
    assert.equal(JSON.stringify(requests.at(-1)).split('lib leads to').length, 2);
  });
  await t.test('so is a subagent in a worktree of its own', () =>
    assert.ok(second.sent(`lib leads to ${main}/lib`)),
  );
});

test('a Claude Code session that goes on after /clear', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app');
  await box.ok(['init'], { cwd: main });
  const api = await startMessagesApi({ before: [write(join(main, 'old.txt'))], after: [bash('git add -A')] });
  t.after(() => api.close());
  const stream = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const args = ['-p', ...stream, '--permission-mode', 'manual', '--allowedTools', 'Write,Bash'];
  const { child, output, done } = box.start(claudeProgram, args, { cwd: main, env: claudeEnv(box, api.url) });
  const results = () => output.stdout.split('\n').filter((line) => line.includes('"type":"result"'));
  async function say(content: string) {
    const before = results().length;
    child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
    await eventually(() => results().length > before, `the answer to ${content}`);
  }
  await say('[[script:before]]');
  const beside = await runClaude(box, { cwd: main, steps: [bash('git add -A')] });
  await say('/clear');
  await say('[[script:after]]');
  child.stdin.end();
  await done;

  await t.test('another that starts beside it is told so', () =>
    assert.ok(beside.sent('another session is at work')),
  );
  await t.test('that other may not take its file', () =>
    assert.match(beside.calls[0].result, /would take .*old\.txt/),
  );
  await t.test('it may take what it wrote before', () =>
    assert.equal(box.git(main, 'status', '-s'), 'A  old.txt'),
  );
  await t.test('it is not told of its former self', () =>
    assert.doesNotMatch(JSON.stringify(api.requests), /is at work/),
  );
});

const CLIENTS = {
  codex: {
    write: (file) => ({
      name: 'apply_patch',
      input: `*** Begin Patch\n*** Add File: ${file}\n+theirs\n*** End Patch`,
    }),
    shell: (cmd) => ({ name: 'exec_command', input: { cmd, login: false, yield_time_ms: 30_000 } }),
    async run(box, turn) {
      await trustCodexHooks(box, turn.cwd);
      return runCodex(box, { ...turn, sandbox: 'danger-full-access', args: ['-m', 'gpt-5.5'] });
    },
  },
  gemini: {
    write: (file_path) => ({ name: 'write_file', input: { file_path, content: 'theirs\n' } }),
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    run: runGemini,
  },
  opencode: {
    write: (filePath) => ({ name: 'write', input: { filePath, content: 'theirs\n' } }),
    shell: (command) => ({ name: 'bash', input: { command, description: 'A command' } }),
    run: runOpencode,
  },
  pi: {
    write: (path) => ({ name: 'write', input: { path, content: 'theirs\n' } }),
    shell: (command) => ({ name: 'bash', input: { command } }),
    run: runPi,
  },
};

for (const [agent, client] of Object.entries(CLIENTS)) {
  test(`a session of ${agent} beside another`, async (t) => {
    const box = createSandbox(t);
    const main = box.repo('app', { '.gitignore': 'node_modules\n', 'lib/package.json': '{}' });
    fs.symlinkSync('../lib', join(box.folder('app/node_modules'), 'lib'));
    const tree = box.worktree(main, 'tree');
    if (agent === 'gemini') box.write('home/.gemini/settings.json', JSON.stringify(geminiSettings));
    await box.ok(['init', '--agent', agent], { cwd: main });
    const neighbour = await runningSession(box, tree);
    neighbour.wrote('neighbours.txt', 'mine\n');
    const waiting = pause(box);
    const shell = ['git clean -f', `ln -s ${main}/node_modules`, 'ls', waiting.command].map(client.shell);
    const running = client.run(box, {
      cwd: tree,
      prompt: 'Fix the parser',
      calls: [client.write(join(tree, 'theirs.txt')), ...shell],
    });
    await waiting.reached();
    const asked = await neighbour.judge(tree, 'git add -A');
    const [, { sessions }] = await box.json(['worktrees'], { cwd: main });
    waiting.release();
    const { sent } = await running;

    await t.test('it is told of the other', () => assert.ok(sent('another session is at work')));
    await t.test("it is refused the other's file", () => {
      assert.ok(sent('would destroy uncommitted work'));
      assert.ok(fs.existsSync(join(tree, 'neighbours.txt')));
    });
    await t.test('it is told where the link that it has made leads', () =>
      assert.ok(sent(`lib leads to ${main}/lib`)),
    );
    await t.test('worktrees lists both', () => {
      assert.deepEqual(
        sessions.map((each) => [each.agent, each.live]),
        [
          ['claude', true],
          [agent, true],
        ],
      );
    });
    await t.test('its own file is asked about while it runs', () => {
      assert.match(asked.reason, new RegExp(`running ${agent} session .*: theirs\\.txt\\.`));
    });
    await t.test('that passes once it has ended', async () =>
      assert.equal(await neighbour.judge(tree, 'git add -A'), undefined),
    );
  });
}
