// `show`, against compactions, rewinds and subagents as the real clients record them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bash, claudeCommand, claudeEnv, runClaude } from '../support/claude.ts';
import { runCodex, SUBAGENT_TASK } from '../support/codex.ts';
import { startMessagesApi } from '../support/messages-api.ts';
import { runOpencode } from '../support/opencode.ts';
import { createSandbox, type Sandbox } from '../support/sandbox.ts';

const entriesIn = async (box: Sandbox, cwd: string) => (await box.json(['show'], { cwd })).entries;

const subagentsIn = async (box: Sandbox, cwd: string) =>
  (await entriesIn(box, cwd))
    .filter(({ kind }) => kind === 'subagent')
    .map(({ task, calls, answer }) => [task, calls, answer]);

test('Claude Code: a long story', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const input = { description: 'helper', subagent_type: 'general-purpose', prompt: 'Look [[script:helper]]' };
  const { sessionId, events } = await runClaude(box, {
    cwd,
    prompt: 'First',
    steps: [
      [bash('echo a'), bash('echo b')],
      { name: 'Agent', input: { ...input, run_in_background: false } },
    ],
    scripts: { helper: [bash('ls'), 'Looked'] },
  });
  const resumed = ['--resume', sessionId];
  const { uuid } = events.findLast(({ type }) => type === 'assistant');
  await runClaude(box, { cwd, prompt: 'Regretted', args: resumed });
  await runClaude(box, { cwd, prompt: 'Instead', args: [...resumed, '--resume-session-at', uuid] });
  const api = await startMessagesApi({});
  t.after(() => api.close());
  await claudeCommand(box, ['-p', '/compact', ...resumed], { cwd, env: claudeEnv(box, api.url) });
  await runClaude(box, { cwd, prompt: 'Last', args: resumed });

  await t.test('every prompt is there, and only the one that was rewound is marked', async () =>
    assert.deepEqual(
      (await entriesIn(box, cwd))
        .filter(({ kind }) => kind === 'prompt' || kind === 'compaction')
        .map(({ kind, text = kind, rewound }) => text.split(' ')[0] + (rewound ? ' (rewound)' : '')),
      ['First', 'Regretted (rewound)', 'Instead', 'compaction', 'Last'],
    ),
  );
  await t.test('the subagent is folded', async () =>
    assert.deepEqual(await subagentsIn(box, cwd), [[input.prompt, 1, 'Looked']]),
  );
});

test('Codex: a subagent is folded', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const shell = (cmd: string) => ({ name: 'exec_command', input: { cmd, login: false } });
  await runCodex(box, {
    cwd,
    sandbox: 'danger-full-access',
    args: ['-m', 'gpt-5.5'],
    calls: [
      { name: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: SUBAGENT_TASK } },
      shell('until test -f made; do sleep 0.1; done; sleep 0.5'),
    ],
    subagentCalls: [shell('touch made')],
  });
  assert.deepEqual(
    (await subagentsIn(box, cwd)).map(([task, calls]) => [task, calls]),
    [[SUBAGENT_TASK, 1]],
  );
});

test('OpenCode: a subagent is folded', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  await runOpencode(box, {
    cwd,
    calls: [
      { name: 'task', input: { description: 'helper', subagent_type: 'general', prompt: SUBAGENT_TASK } },
    ],
    subagentCalls: [{ name: 'bash', input: { command: 'ls', description: 'A command' } }],
  });
  assert.deepEqual(await subagentsIn(box, cwd), [[SUBAGENT_TASK, 1, 'done']]);
});
