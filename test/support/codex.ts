// Drives the real Codex, the dev dependency, against a scripted Responses API on loopback.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { type OneCommand, startEventApi } from './event-api.ts';
import { eventually, type Sandbox } from './sandbox.ts';
import { toolPackage } from './tools.ts';

export const codexProgram = toolPackage('@openai/codex/bin/codex.js');

/** The message for `spawn_agent` that is answered with `subagentCalls`. */
export const SUBAGENT_TASK = 'A task for a subagent';

const settings = (url: string, sandbox: string) =>
  Object.entries({
    model: '"model"',
    model_provider: '"scripted"',
    'model_providers.scripted': `{ name = "scripted", base_url = "${url}", wire_api = "responses", env_key = "DUMMY_KEY" }`,
    sandbox_mode: `"${sandbox}"`,
    // The sandboxes of the tests lie in the temporary folder, which would be writable anyway.
    sandbox_workspace_write: '{ exclude_slash_tmp = true, exclude_tmpdir_env_var = true }',
    approval_policy: '"never"',
    check_for_update_on_startup: 'false',
    'analytics.enabled': 'false',
    'features.plugins': 'false',
    'features.apps': 'false',
  }).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

/** Codex runs a subagent in the background, and drops it when its parent ends. */
const hasSubagentEnded = (home: string, cwd: string) =>
  fs
    .readdirSync(join(home, 'sessions'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => fs.readFileSync(join(home, 'sessions', name), 'utf8'))
    .some((text) => [cwd, SUBAGENT_TASK, '"task_complete"'].every((part) => text.includes(part)));

/** One turn of `codex exec` in which the model runs one shell command. */
export async function runCodex(
  box: Sandbox,
  turn: OneCommand & { sandbox?: string; subagentCalls?: OneCommand['calls']; waitsForSubagent?: boolean },
) {
  const { prompt = 'go', command = 'pwd', args = [], sandbox = 'workspace-write' } = turn;
  const { through = [process.execPath, codexProgram, 'exec'] } = turn;
  const calls = [...(turn.calls ?? [{ name: 'exec_command', input: { cmd: command, login: false } }])];
  const subagentCalls = [...(turn.subagentCalls ?? [])];
  const home = box.folder(turn.env?.CODEX_HOME ?? join(box.home, '.codex'));
  const api = await startEventApi(async (body) => {
    const id = randomUUID();
    const isSubagent = body.input.some(
      ({ role, content }) => role === 'user' && content[0].text === SUBAGENT_TASK,
    );
    if (turn.waitsForSubagent && !isSubagent && body.input.some(({ name }) => name === 'spawn_agent'))
      await eventually(() => hasSubagentEnded(home, turn.cwd), 'the end of the subagent');
    const { name, namespace, input } = (isSubagent ? subagentCalls : calls).shift() ?? {};
    const call =
      typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) };
    const item = name
      ? { ...call, name, namespace, call_id: `call_${id}` }
      : {
          type: 'message',
          role: 'assistant',
          id: `msg_${id}`,
          content: [{ type: 'output_text', text: 'done' }],
        };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  });
  try {
    const words = [...through.slice(1), ...settings(api.url, sandbox), ...args, prompt];
    const result = await box.run(through[0], words, {
      ...turn,
      env: { DUMMY_KEY: 'dummy-key', ...turn.env },
    });
    return {
      ...result,
      sent: api.sent,
      requests: api.requests,
      /** What the model was told of each call. */
      results: api.requests.slice(1).map(({ input }) => JSON.stringify(input.at(-1).output)),
      id: /session id: (\S+)/.exec(result.stderr)?.[1],
      output: api.requests.at(-1)?.input.at(-1).output?.split?.('Output:\n')[1]?.trim() as string,
    };
  } finally {
    api.close();
  }
}
