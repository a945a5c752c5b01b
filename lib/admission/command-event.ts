// Shell commands that a client runs itself. One hook reports the start, and another the outcome.
import { isAbsolute } from 'node:path';
import type { HookEvent, HookReply } from '../agents/contract/events.ts';
import { markRunning, takeRunning } from '../ledger/running.ts';
import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';
import { judgeCommand, mayHaveSlot } from './command.ts';
import { sourceOfEvent } from './call-source.ts';
import { joinLines } from './lines.ts';

const DEFERRED_CONTEXT = 'context';

/** `entry` tells the installed hook entry that is asking from the others that see the same call. */
export async function admitCommandEvent(root: Root, event: HookEvent, entry: string): Promise<HookReply> {
  if (event.kind !== 'command' || !isAbsolute(event.folder)) return {};
  const { command, folder, shell } = event;
  const cwd = isAbsolute(event.cwd) ? event.cwd : folder;
  const { selected, objection, notice, call } = await judgeCommand(root, {
    ...sourceOfEvent(event),
    cwd,
    command,
    folder,
    shell,
  });
  if (objection?.decision === 'deny') return { objection, notice };
  // A notice that fails must not cost the command its slot.
  const context = await import('./parsed-command.ts')
    .then(({ noteVisit, noticeOfCommand }) => {
      const trace = call?.command?.trace;
      if (trace) noteVisit(root, event.caller, cwd, trace);
      return noticeOfCommand(root, event, trace);
    })
    .catch((error: unknown) => `rootbound: ${describeError(error)}`);
  if (context && event.defersContext) markRunning(root, { ...event, callId: DEFERRED_CONTEXT }, context);
  const reply = { objection, notice: joinLines(notice, context), context };
  // A command that the user is asked about needs its slot now: no hook fires when they agree.
  if (!selected) return reply;
  const { beginShellCall } = await import('../ledger/shell-call.ts');
  const held = beginShellCall(root, { ...event, ...selected }, entry);
  if (!held) return reply;
  const reasons = [objection?.reason ?? [], `rootbound: ${held.reason}`].flat();
  return { ...reply, objection: { ...held, reason: reasons.join('\n') } };
}

export async function recordOutcomeEvent(root: Root, event: HookEvent): Promise<HookReply> {
  if (event.kind !== 'outcome' || !isAbsolute(event.folder)) return {};
  if (mayHaveSlot(root, event.command, event.folder))
    (await import('../ledger/shell-call.ts')).endShellCall(root, event, event.outcome);
  return event.defersContext
    ? { context: takeRunning(root, { ...event, callId: DEFERRED_CONTEXT }, () => true) }
    : {};
}
