// Shell commands that a client runs itself. One hook reports the start, and another the outcome.
import { isAbsolute } from 'node:path';
import type { HookEvent, HookReply } from '../agents/events.ts';
import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';
import { judgeCommand, mayHaveSlot } from './command.ts';

/** `entry` tells the installed hook entry that is asking from the others that see the same call. */
export async function admitCommandEvent(root: Root, event: HookEvent, entry: string): Promise<HookReply> {
  if (event.kind !== 'command' || !isAbsolute(event.folder)) return {};
  const { selected, configError } = await judgeCommand(root, event.command, event.folder);
  const notice = configError ? `rootbound: ${describeError(configError)}` : undefined;
  if (!selected) return { notice };
  const { beginShellCall } = await import('../ledger/shell-call.ts');
  const objection = beginShellCall(root, { ...event, ...selected }, entry);
  return { notice, objection: objection && { ...objection, reason: `rootbound: ${objection.reason}` } };
}

export async function recordOutcomeEvent(root: Root, event: HookEvent): Promise<void> {
  if (event.kind !== 'outcome' || !isAbsolute(event.folder)) return;
  if (!mayHaveSlot(root, event.command, event.folder)) return;
  const { endShellCall } = await import('../ledger/shell-call.ts');
  endShellCall(root, event, event.outcome);
}
