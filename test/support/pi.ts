// Drives the real pi, the dev dependency, against a scripted chat API on loopback.
import { join } from 'node:path';
import { type OneCommand, startEventApi } from './event-api.ts';
import type { Sandbox } from './sandbox.ts';
import { toolPackage } from './tools.ts';

export const piProgram = toolPackage('@mariozechner/pi-coding-agent/dist/cli.js');

/** One turn in which the model runs one shell command. */
export async function runPi(box: Sandbox, turn: OneCommand) {
  const { prompt = 'go', command = 'pwd', args = [], through = [process.execPath, piProgram] } = turn;
  const calls = [...(turn.calls ?? [{ name: 'bash', input: { command } }])];
  const api = await startEventApi(({ messages }) => {
    const { name, input } = calls.shift() ?? {};
    const call = { name, arguments: JSON.stringify(input) };
    const choice =
      name === undefined
        ? { delta: { content: 'done' }, finish_reason: 'stop' }
        : {
            delta: {
              tool_calls: [{ index: 0, id: `call_${messages.length}`, type: 'function', function: call }],
            },
            finish_reason: 'tool_calls',
          };
    return [{ choices: [{ index: 0, ...choice }] }, '[DONE]'];
  });
  const scripted = {
    baseUrl: api.url,
    api: 'openai-completions',
    apiKey: 'dummy-key',
    models: [{ id: 'model' }],
  };
  const store = turn.env?.PI_CODING_AGENT_DIR ?? join(box.home, '.pi/agent');
  box.write(join(store, 'models.json'), JSON.stringify({ providers: { scripted } }));
  try {
    const words = [...through.slice(1), '--provider', 'scripted', '--model', 'model', ...args, '-p', prompt];
    const result = await box.run(through[0], words, { ...turn, env: { PI_OFFLINE: '1', ...turn.env } });
    return {
      ...result,
      sent: api.sent,
      /** What the model was told of each call. */
      results: api.requests.slice(1).map(({ messages }) => JSON.stringify(messages.at(-1).content)),
      output: api.requests.at(-1)?.messages.at(-1).content.trim() as string,
    };
  } finally {
    api.close();
  }
}
