// `show`, against compactions, rewinds and subagents as the real clients record them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bash, claudeCommand, claudeEnv, runClaude, subagent } from '../support/claude.ts';
import { runCodex, SUBAGENT_TASK } from '../support/codex.ts';
import { startEventApi } from '../support/event-api.ts';
import { startMessagesApi } from '../support/messages-api.ts';
import { opencodeEnv, opencodeProgram, runOpencode } from '../support/opencode.ts';
import { createSandbox, eventually, type Sandbox } from '../support/sandbox.ts';

const entriesIn = async (box: Sandbox, cwd: string) => (await box.json(['show'], { cwd })).entries;

const subagentsIn = async (box: Sandbox, cwd: string) =>
  (await entriesIn(box, cwd))
    .filter(({ kind }) => kind === 'subagent')
    .map(({ task, calls, answer }) => [task, calls, answer]);

test('Claude Code: a long story', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const { sessionId, events } = await runClaude(box, {
    cwd,
    prompt: 'First',
    steps: [[bash('echo a'), bash('echo b')], subagent('helper', { prompt: 'Look [[script:helper]]' })],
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
    assert.deepEqual(await subagentsIn(box, cwd), [['Look [[script:helper]]', 1, 'Looked']]),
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
    calls: [{ name: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: SUBAGENT_TASK } }],
    waitsForSubagent: true,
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

test('OpenCode: a long story', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const api = await startEventApi(async () => [
    { choices: [{ index: 0, delta: { content: 'done' }, finish_reason: 'stop' }] },
    '[DONE]',
  ]);
  t.after(() => api.close());
  const env = { PWD: cwd, ...opencodeEnv(api.url) };
  const { output } = box.start(opencodeProgram, ['serve', '--hostname', '127.0.0.1'], { cwd, env });
  const url = await eventually(() => /http:\S+(?=\s)/.exec(output.stdout)?.[0], 'the server');
  async function post(path: string, body: object) {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(`${url}/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
    assert.ok(response.ok, await response.clone().text());
    return response.json();
  }
  const session = `session/${(await post('session', {})).id}`;
  const ask = (text: string) => post(`${session}/message`, { parts: [{ type: 'text', text }] });
  const regret = async (text: string) =>
    post(`${session}/revert`, { messageID: (await ask(text)).info.parentID });
  await ask('First');
  await regret('Replaced');
  await ask('Instead');
  await post(`${session}/summarize`, { providerID: 'scripted', modelID: 'model' });
  await post(`${session}/shell`, { agent: 'build', command: 'echo mine' });
  await post(`${session}/command`, { command: 'init', arguments: 'the tests' });
  await post(`${session}/command`, { command: 'review', arguments: 'HEAD' });
  await regret('Regretted');
  assert.deepEqual(
    (await entriesIn(box, cwd))
      .filter(({ kind }) => ['prompt', 'local', 'command', 'compaction'].includes(kind))
      .map(({ kind, text = kind, rewound }) => text + (rewound ? ' (rewound)' : '')),
    [
      'First',
      'Instead',
      'compaction',
      '!echo mine',
      '/init the tests',
      '/review HEAD',
      'Regretted (rewound)',
    ],
  );
});
