// Drives the real Claude Code client: that of test/tools, never one on PATH.
import { type Step, startMessagesApi } from './messages-api.ts';
import type { RunOptions, Sandbox } from './sandbox.ts';
import { toolPackage } from './tools.ts';

export const claudeProgram = toolPackage('@anthropic-ai/claude-code/bin/claude.exe');

const HEADLESS = ['--output-format', 'stream-json', '--verbose', '--permission-mode', 'manual'];

/** What keeps the client offline. With no URL, its API is a closed port on loopback. */
export const claudeEnv = (box: Sandbox, url = 'http://127.0.0.1:9') => ({
  ANTHROPIC_API_KEY: 'dummy-key',
  ANTHROPIC_BASE_URL: url,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_TMPDIR: box.env.TMPDIR,
});

/** A subcommand that needs no model, such as `plugin validate` or `mcp add`. */
export const claudeCommand = (box: Sandbox, args: string[], options: RunOptions = {}) =>
  box.run(claudeProgram, args, { ...options, env: { ...claudeEnv(box), ...options.env } });

export interface Conversation extends RunOptions {
  cwd: string;
  prompt?: string;
  steps?: Step[];
  /** Scripts for subagents, named in their prompts by `[[script:NAME]]`. */
  scripts?: Record<string, Step[]>;
  /** Tools allowed besides those that the steps name. */
  allow?: string[];
  /** Replaces the whole list of allowed tools. */
  allowOnly?: string[];
  args?: string[];
  /** Starts the client through another program, such as `rootbound resume --`. */
  through?: string[];
  onStart?(child: ReturnType<Sandbox['start']>['child']): void;
}

export const bash = (command: string, more = {}) => ({ name: 'Bash', input: { command, ...more } });

/** The client's own default is the background, where a subagent races with its parent's next steps. */
export const subagent = (script: string, more = {}) => ({
  name: 'Agent',
  input: {
    description: script,
    subagent_type: 'general-purpose',
    prompt: `[[script:${script}]]`,
    run_in_background: false,
    ...more,
  },
});

export const isolatedSubagent = (script: string, more = {}) =>
  subagent(script, { isolation: 'worktree', ...more });

export const IN_BACKGROUND = { run_in_background: true };

/** One headless turn against a scripted API. */
export async function runClaude(box: Sandbox, conversation: Conversation) {
  const { prompt = 'go', steps = [], args = [], through = [claudeProgram] } = conversation;
  const scripts = { main: steps, ...conversation.scripts };
  const api = await startMessagesApi(scripts);
  const named = Object.values(scripts)
    .flat(2)
    .flatMap((step) => (typeof step === 'object' ? [step.name] : []));
  const allowed = conversation.allowOnly ?? [...new Set([...named, ...(conversation.allow ?? [])])];
  const words = [
    ...through,
    '-p',
    `${prompt} [[script:main]]`,
    ...HEADLESS,
    ...args,
    ...(allowed.length > 0 ? ['--allowedTools', allowed.join(',')] : []),
  ];
  try {
    const env = { ...claudeEnv(box, api.url), ...conversation.env };
    const { child, done } = box.start(words[0], words.slice(1), { ...conversation, env });
    child.stdin.end();
    conversation.onStart?.(child);
    const result = await done;
    const events = result.stdout
      .split('\n')
      .flatMap((line) => (/^\{.*\}$/.test(line) ? [JSON.parse(line)] : []));
    return {
      ...result,
      events,
      sessionId: events.findLast((event) => event.session_id)?.session_id as string,
      calls: api.calls,
      requests: api.requests,
      /** Whether the model was ever shown this text. */
      sent: (text: string) => JSON.stringify(api.requests).includes(JSON.stringify(text).slice(1, -1)),
    };
  } finally {
    api.close();
  }
}
