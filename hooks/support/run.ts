import { writeSync } from 'node:fs';
import { defaultCodec } from '../../lib/agents/default-codec.ts';
import type { HookEvent, HookReply, HookScript } from '../../lib/agents/contract/events.ts';
import type { HookCodec, HookPayload } from '../../lib/agents/contract/hooks.ts';
import { recordCwd } from '../../lib/store/cwd-records.ts';
import { claimHookOutput } from '../../lib/store/hook-output.ts';
import { openRoot, type Root } from '../../lib/store/root.ts';
import { describeError, Refusal } from '../../lib/system/refusal.ts';
import { printable } from '../../lib/system/text.ts';
import { readPayload } from './payload.ts';

interface HookCall {
  root: Root;
  /** The name of the agent whose client started the hook. */
  agent: string;
  event: HookEvent;
}

export type HookPart = (call: HookCall) => HookReply | void | Promise<HookReply | void>;

const AGENT_FLAG = '--agent=';

const warning = (error: unknown): HookReply => ({ notice: `rootbound: ${describeError(error)}` });

const recordCallerCwd: HookPart = ({ root, event }) => recordCwd(root, event.caller, event.cwd);

function joined(texts: (string | undefined)[]): string | undefined {
  const lines = [...new Set(texts)].flatMap((text) => text?.split('\n') ?? []);
  return lines.map(printable).join('\n') || undefined;
}

function merged(replies: HookReply[], call?: HookCall): HookReply {
  const mayShow =
    replies.some(({ notice, context }) => notice ?? context) &&
    (!call || claimHookOutput(call.root, call.event));
  const objection = replies.find((reply) => reply.objection)?.objection;
  return {
    objection: objection && { ...objection, reason: joined([objection.reason]) ?? '' },
    block: joined(replies.map(({ block }) => block)),
    notice: mayShow ? joined(replies.map(({ notice }) => notice)) : undefined,
    context: mayShow ? joined(replies.map(({ context }) => context)) : undefined,
  };
}

function answer(codec: HookCodec, reply: HookReply, payload: HookPayload): void {
  const output = JSON.stringify(codec.answer(reply, payload));
  if (output !== '{}') writeSync(1, `${output}\n`);
}

async function loadCodec(agent: string): Promise<HookCodec> {
  const codec = (await import('../../lib/agents/hook-codecs.ts')).hookCodecs.find(
    (known) => known.agent === agent,
  );
  if (!codec) throw new Refusal(`There are no hooks for an agent named "${agent}".`);
  return codec;
}

async function runParts(call: HookCall, parts: HookPart[]): Promise<HookReply> {
  const replies: HookReply[] = [];
  for (const part of parts) {
    try {
      replies.push((await part(call)) ?? {});
    } catch (error) {
      replies.push(warning(error));
    }
    if (replies.at(-1)?.objection?.decision === 'deny' || replies.at(-1)?.block) break;
  }
  return merged(replies, call);
}

/**
 * Records the caller's cwd, then runs a client hook's parts in order. A fault in one is a warning: the others and
 * the user's work go on.
 */
export function runHook(script: HookScript, ...parts: HookPart[]): void {
  const { env, argv } = process;
  const agent = argv[2]?.startsWith(AGENT_FLAG) ? argv[2].slice(AGENT_FLAG.length) : defaultCodec.agent;
  let codec = defaultCodec;
  const run = async (): Promise<void> => {
    if (agent !== codec.agent) codec = await loadCodec(agent);
    const [root, payload] = [openRoot({ env }), readPayload()];
    const call = { root, agent, event: codec.parse(script, payload, env) };
    answer(codec, await runParts(call, [recordCallerCwd, ...parts]), payload);
  };
  run().catch((error: unknown) => answer(codec, merged([warning(error)]), {}));
}
