import { randomUUID } from 'node:crypto';
import type { CommandDetail, CommandOutcome, EventSource, Objection } from '../agents/contract/events.ts';
import { findCheckout } from '../checkout/checkout.ts';
import type { Root } from '../store/root.ts';
import { realPath } from '../system/files.ts';
import { type CallSlot, commandDigest, slotFor, twinsOf } from './call.ts';
import { duplicate, held, isUnderway, uncommitted } from './denial.ts';
import { applyOutcome, reconcile } from './reconcile.ts';
import type { SelectedCommand } from './rule-match.ts';
import { markRunning, unmarkRunning } from './running.ts';
import type { Slot } from './slot.ts';
import { withExistingTable, withTable } from './table.ts';

type ShellCall = SelectedCommand & CommandDetail & Pick<EventSource, 'caller' | 'client' | 'canAsk'>;

/** One attempt reaches every matching hook entry once. So it is a second attempt if an entry sees it twice. */
const isRepeat = (earlier: Slot, own: CallSlot): boolean =>
  earlier.state === 'acknowledged' ||
  earlier.owner !== own.owner ||
  earlier.seenBy.split(' ').includes(own.seenBy);

function consume(root: Root, call: ShellCall, entry: string): Objection | undefined {
  const own = slotFor({
    ...call,
    callId: call.callId ?? randomUUID(),
    kind: 'shell',
    tool: call.rule,
    input: call.command,
    checkout: findCheckout(call.folder)?.path ?? realPath(call.folder),
    owner: call.client,
    witness: entry,
  });
  return withTable(root, (table) => {
    const repeated = [table.get(own.slot) ?? []].flat().filter((earlier) => isRepeat(earlier, own));
    reconcile(table, [...repeated, ...twinsOf(table, own)], call.caller);
    return table.transaction(() => {
      const earlier = table.get(own.slot);
      if (earlier && isRepeat(earlier, own))
        return { decision: 'deny', reason: duplicate(root, earlier).message };
      const twins = twinsOf(table, own);
      const twin = twins.find((slot) => !isUnderway(slot)) ?? twins[0];
      if (twin && !call.canAsk) return { decision: 'deny', reason: held(root, twin).message };
      if (!earlier) table.insert({ ...own, detached: call.detached ? 1 : 0 });
      else table.addSeenBy(earlier, own.seenBy);
      return twin && { decision: 'ask', reason: held(root, twin).message };
    });
  });
}

/**
 * Consumes a command's slot. A held call gets one too, since no hook fires when the user lets it through.
 * `entry` tells the installed hook entry that is asking from the others.
 */
export function beginShellCall(root: Root, call: ShellCall, entry: string): Objection | undefined {
  try {
    markRunning(root, call);
    return consume(root, call, entry);
  } catch (error) {
    return { decision: 'deny', reason: uncommitted(error).message };
  }
}

/** Without a call id, the outcome is that of the caller's newest run of the command. */
export function endShellCall(
  root: Root,
  call: Omit<ShellCall, keyof SelectedCommand>,
  outcome: CommandOutcome,
): void {
  const { callId, caller } = call;
  withExistingTable(root, (table) => {
    // The command may have changed folder, so its slot cannot be worked out again.
    const slot = table
      .unknownWithDigest(commandDigest(call.command))
      .findLast(
        (found) =>
          (callId === undefined ? found.pending === 1 : found.callId === callId) &&
          found.session === caller.sessionId &&
          found.subagent === (caller.agentId ?? null) &&
          found.owner === (call.client ?? null),
      );
    if (slot) applyOutcome(table, slot, outcome);
  });
  unmarkRunning(root, call);
}
