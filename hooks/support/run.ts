import { writeSync } from 'node:fs';
import { openRoot, type Root } from '../../lib/store/root.ts';
import { claimVoice } from '../../lib/store/voice.ts';
import { describeError } from '../../lib/system/refusal.ts';
import { printable } from '../../lib/system/text.ts';
import { type Payload, readPayload } from './payload.ts';

/** What a hook, or one part of it, has to say. */
export interface Reply {
  /** For PreToolUse. */
  permission?: { decision: 'deny' | 'ask'; reason: string };
  /** For UserPromptSubmit: why the prompt is stopped. */
  block?: string;
  /** Shown to the user. */
  notice?: string | undefined;
  /** Shown to the model. */
  context?: string | undefined;
}

export interface HookCall {
  root: Root;
  payload: Payload;
  /** Which install started this hook. Both do, when the plugin is loaded beside `init`. */
  origin: 'plugin' | 'settings';
  /** The client's process id. */
  client: number | undefined;
  /** The arguments after the script's name. */
  args: string[];
}

export type HookPart = (call: HookCall) => Reply | void | Promise<Reply | void>;

const warning = (error: unknown): Reply => ({ notice: `rootbound: ${describeError(error)}` });

function joined(texts: (string | undefined)[]): string | undefined {
  const lines = [...new Set(texts)].flatMap((text) => text?.split('\n') ?? []);
  return lines.map(printable).join('\n') || undefined;
}

function answer(replies: Reply[], call?: HookCall): void {
  const speaks =
    replies.some(({ notice, context }) => notice ?? context) &&
    (!call || claimVoice(call.root, call.payload.sessionId, call.client, call.origin));
  const permission = replies.find((reply) => reply.permission)?.permission;
  const block = joined(replies.map((reply) => reply.block));
  const additionalContext = speaks ? joined(replies.map(({ context }) => context)) : undefined;
  const output = JSON.stringify({
    systemMessage: speaks ? joined(replies.map(({ notice }) => notice)) : undefined,
    ...(block !== undefined && { decision: 'block', reason: block }),
    ...((permission ?? additionalContext) && {
      hookSpecificOutput: {
        hookEventName: call?.payload.event,
        permissionDecision: permission?.decision,
        permissionDecisionReason: joined([permission?.reason]),
        additionalContext,
      },
    }),
  });
  if (output !== '{}') writeSync(1, `${output}\n`);
}

async function runParts(parts: HookPart[]): Promise<void> {
  const { env } = process;
  const call: HookCall = {
    root: openRoot({ env }),
    payload: readPayload(),
    origin: env.CLAUDE_PLUGIN_ROOT ? 'plugin' : 'settings',
    client: Number(env.CLAUDE_PID) || undefined,
    args: process.argv.slice(2),
  };
  const replies: Reply[] = [];
  for (const part of parts) {
    try {
      replies.push((await part(call)) ?? {});
    } catch (error) {
      replies.push(warning(error));
    }
    if (replies.at(-1)?.permission?.decision === 'deny' || replies.at(-1)?.block) break;
  }
  answer(replies, call);
}

/** Runs a Claude Code hook's parts in order. A fault in one is a warning: the others and the user's work go on. */
export function runHook(...parts: HookPart[]): void {
  runParts(parts).catch((error: unknown) => answer([warning(error)]));
}
