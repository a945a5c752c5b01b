import { findCheckout } from '../checkout/checkout.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { realPath } from '../system/files.ts';
import { type CallSlot, inputDigest, slotFor, twinsOf } from './call.ts';
import { duplicate, held, isUnderway, uncommitted } from './denial.ts';
import { applyOutcome, reconcile } from './reconcile.ts';
import { outcomeOfResponse } from './shell-outcome.ts';
import type { SelectedCommand } from './shell-rules.ts';
import type { Slot } from './slot.ts';
import { withExistingTable, withTable } from './table.ts';

export interface ShellCall extends SelectedCommand {
  command: string;
  cwd: string;
  callId: string;
  caller: Caller;
  /** The client's process id. */
  client: number | undefined;
  /** Which installed hook entry is asking. */
  entry: string;
}

export interface Objection {
  decision: 'deny' | 'ask';
  reason: string;
}

/** One attempt reaches every matching hook entry once. So it is a second attempt if an entry sees it twice. */
const isRepeat = (earlier: Slot, own: CallSlot): boolean =>
  earlier.state === 'acknowledged' ||
  earlier.owner !== own.owner ||
  earlier.seenBy.split(' ').includes(own.seenBy);

function consume(root: Root, call: ShellCall): Objection | undefined {
  const own = slotFor({
    ...call,
    kind: 'shell',
    tool: call.rule,
    input: call.command,
    checkout: findCheckout(call.cwd)?.path ?? realPath(call.cwd),
    owner: call.client,
    witness: call.entry,
  });
  return withTable(root, (table) => {
    const repeated = [table.get(own.slot) ?? []].flat().filter((earlier) => isRepeat(earlier, own));
    reconcile(table, [...repeated, ...twinsOf(table, own)], call.caller);
    return table.transaction(() => {
      const earlier = table.get(own.slot);
      if (earlier && isRepeat(earlier, own))
        return { decision: 'deny', reason: duplicate(root, earlier).message };
      if (!earlier) table.insert({ ...own, detached: call.detached ? 1 : 0 });
      else table.addSeenBy(earlier, own.seenBy);
      const twins = twinsOf(table, own);
      const twin = twins.find((slot) => !isUnderway(slot)) ?? twins[0];
      return twin && { decision: 'ask', reason: held(root, twin).message };
    });
  });
}

/** Consumes a command's slot. A held call gets one too, since no hook fires when the user lets it through. */
export function beginShellCall(root: Root, call: ShellCall): Objection | undefined {
  try {
    return consume(root, call);
  } catch (error) {
    return { decision: 'deny', reason: uncommitted(error).message };
  }
}

/** `response` is the tool's result, or the text of its failure. */
export function endShellCall(root: Root, call: ShellCall, response: unknown): void {
  const { callId, caller } = call;
  withExistingTable(root, (table) => {
    // The command may have changed folder, so its slot cannot be worked out again.
    const slot = table
      .unknownWithDigest(inputDigest({ tool: call.rule, input: call.command }))
      .findLast(
        (found) =>
          found.callId === callId &&
          found.session === caller.sessionId &&
          found.subagent === (caller.agentId ?? null) &&
          found.owner === (call.client ?? null),
      );
    if (slot) applyOutcome(table, slot, outcomeOfResponse(response));
  });
}
