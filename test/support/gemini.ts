// Drives the real Gemini CLI against a scripted API on loopback.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type OneCommand, startEventApi } from './event-api.ts';
import type { Sandbox } from './sandbox.ts';
import { toolPackage } from './tools.ts';

export const geminiProgram = toolPackage('@google/gemini-cli/bundle/gemini.js');

/** What the client needs to run offline. `runGemini` writes it where there is no settings file yet. */
export const geminiSettings = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  tools: { useRipgrep: false },
};

interface GeminiTurn extends OneCommand {
  /** False leaves it to trustedFolders.json whether the client starts. */
  skipTrust?: boolean;
  answer?: string;
  /** Awaited while the client is running, before the model first answers. */
  meanwhile?: () => Promise<unknown>;
}

/** One headless turn. The tools are `run_shell_command`, `write_file`, `replace`, `read_file` and `mcp_SERVER_TOOL`. */
export async function runGemini(box: Sandbox, turn: GeminiTurn) {
  const { prompt = 'go', command = 'pwd', args = [], skipTrust = true, answer = 'done' } = turn;
  const { through = [process.execPath, geminiProgram] } = turn;
  const calls = [...(turn.calls ?? [{ name: 'run_shell_command', input: { command } }])];
  const api = await startEventApi(async () => {
    if (api.requests.length === 1) await turn.meanwhile?.();
    const call = calls.shift();
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: answer };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  });
  const settings = join(turn.env?.GEMINI_CLI_HOME ?? box.home, '.gemini', 'settings.json');
  if (!existsSync(settings)) box.write(settings, JSON.stringify(geminiSettings, undefined, 2));
  try {
    const options = ['-m', 'gemini-2.5-flash', '-o', 'stream-json', '--yolo', ...args, '-p', prompt];
    const result = await box.run(through[0], [...through.slice(1), ...options], {
      ...turn,
      env: {
        GEMINI_API_KEY: 'dummy-key',
        GOOGLE_GEMINI_BASE_URL: new URL(api.url).origin,
        METADATA_SERVER_DETECTION: 'none',
        // It would start itself a second time, only to have more memory.
        GEMINI_CLI_NO_RELAUNCH: 'true',
        ...(skipTrust && { GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
        ...turn.env,
      },
    });
    /** What the model was told of each call: `{ output }` or `{ error }`. */
    const results = api.requests
      .slice(1)
      .map(({ contents }) => contents.at(-1).parts.find((part) => part.functionResponse))
      .map((part) => part?.functionResponse.response);
    return {
      ...result,
      sent: api.sent,
      requests: api.requests,
      id: /"session_id":"(.*?)"/.exec(result.stdout)?.[1],
      results,
      output: /Output: ([^]*?)\n(Exit Code|Process Group)/.exec(results.at(-1)?.output ?? '')?.[1].trim(),
    };
  } finally {
    api.close();
  }
}
