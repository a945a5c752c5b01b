// Shell commands that a client runs itself. One hook reports the start, and another the outcome.
import { isAbsolute } from 'node:path';
import type { HookEvent, HookReply } from '../agents/contract/events.ts';
import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';
import { judgeCommand, mayHaveSlot } from './command.ts';
import { forClient } from './objection.ts';

/** `entry` tells the installed hook entry that is asking from the others that see the same call. */
export async function admitCommandEvent(root: Root, event: HookEvent, entry: string): Promise<HookReply> {
  if (event.kind !== 'command' || !isAbsolute(event.folder)) return {};
  const { command, folder, cwd, caller, canAsk } = event;
  const judged = await judgeCommand(root, { command, folder, caller, cwd: isAbsolute(cwd) ? cwd : folder });
  const notice = judged.fault ? `rootbound: ${describeError(judged.fault)}` : undefined;
  const stray = forClient(judged.objection, canAsk);
  // A command that the user is asked about needs its slot now: no hook fires when they agree.
  if (!judged.selected || stray?.decision === 'deny') return { notice, objection: stray };
  const { beginShellCall } = await import('../ledger/shell-call.ts');
  const held = beginShellCall(root, { ...event, ...judged.selected }, entry);
  if (!held) return { notice, objection: stray };
  const reasons = [stray?.reason ?? [], `rootbound: ${held.reason}`].flat();
  return { notice, objection: { ...held, reason: reasons.join('\n') } };
}

export async function recordOutcomeEvent(root: Root, event: HookEvent): Promise<void> {
  if (event.kind !== 'outcome' || !isAbsolute(event.folder)) return;
  if (!mayHaveSlot(root, event.command, event.folder)) return;
  const { endShellCall } = await import('../ledger/shell-call.ts');
  endShellCall(root, event, event.outcome);
}
