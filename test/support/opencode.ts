// Drives the real OpenCode against a scripted chat API on loopback.
import { randomUUID } from 'node:crypto';
import { type OneCommand, startEventApi } from './event-api.ts';
import type { Sandbox } from './sandbox.ts';
import { toolPackage } from './tools.ts';

/** It has this name on every platform. */
export const opencodeProgram = toolPackage('opencode-ai/bin/opencode.exe');

/** The prompt for the `task` tool that is answered with `subagentCalls`. */
export const SUBAGENT_TASK = 'A task for a subagent';

interface OpencodeTurn extends OneCommand {
  /** `gpt-5` is offered `apply_patch` in place of `edit` and `write`. */
  model?: 'model' | 'gpt-5';
  subagentCalls?: OneCommand['calls'];
  answer?: string;
  /** Awaited while the client is running, before the model first answers. */
  meanwhile?: () => Promise<unknown>;
}

/** What the client needs to run offline. */
export const opencodeEnv = (url: string) => ({
  OPENCODE_CONFIG_CONTENT: JSON.stringify({
    model: 'scripted/model',
    enabled_providers: ['scripted'],
    share: 'disabled',
    provider: {
      scripted: {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: url, apiKey: 'dummy-key' },
        models: { model: {}, 'gpt-5': {} },
      },
    },
  }),
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  // At start it installs a package into its config folder. The scripted API's 404 ends that at once.
  npm_config_registry: url,
});

/** One turn of `opencode run`. The tools are `bash`, `write`, `edit`, `read`, `task` and `SERVER_TOOL`. */
export async function runOpencode(box: Sandbox, turn: OpencodeTurn) {
  const { prompt = 'go', command = 'pwd', args = [], model = 'model', answer = 'done' } = turn;
  const { through = [opencodeProgram, 'run'] } = turn;
  const calls = [...(turn.calls ?? [{ name: 'bash', input: { command, description: 'A command' } }])];
  const subagentCalls = [...(turn.subagentCalls ?? [])];
  const requests = [];
  const api = await startEventApi(async (body) => {
    const isSubagent = body.messages.some(
      ({ role, content }) => role === 'user' && content === SUBAGENT_TASK,
    );
    // The request for a title has no tools.
    if (body.tools && !isSubagent && requests.push(body) === 1) await turn.meanwhile?.();
    const call = body.tools && (isSubagent ? subagentCalls : calls).shift();
    if (!call) {
      const content = body.tools ? answer : 'A title';
      return [{ choices: [{ index: 0, delta: { content }, finish_reason: 'stop' }] }, '[DONE]'];
    }
    const made = { name: call.name, arguments: JSON.stringify(call.input) };
    const delta = {
      tool_calls: [{ index: 0, id: `call_${randomUUID()}`, type: 'function', function: made }],
    };
    return [{ choices: [{ index: 0, delta, finish_reason: 'tool_calls' }] }, '[DONE]'];
  });
  try {
    const options = ['--format', 'json', '-m', `scripted/${model}`, ...args, prompt];
    const result = await box.run(through[0], [...through.slice(1), ...options], {
      ...turn,
      env: { PWD: turn.cwd, ...opencodeEnv(api.url), ...turn.env },
    });
    /** What the model was told of each call. */
    const results: string[] = requests.slice(1).map(({ messages }) => messages.at(-1).content);
    return {
      ...result,
      sent: api.sent,
      requests,
      id: /"sessionID":"(.*?)"/.exec(result.stdout)?.[1],
      results,
      output: results.at(-1)?.trim(),
    };
  } finally {
    api.close();
  }
}
