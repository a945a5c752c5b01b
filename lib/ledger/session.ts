import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { plural } from '../system/text.ts';
import { isUnderway, startedAt } from './denial.ts';
import { unknownSlots } from './reconcile.ts';
import { withExistingTable } from './table.ts';

const MAX_LISTED = 10;

/** For the end of a turn: frees the slots of refused calls, and acknowledges finished background tasks. */
export function reconcileSession(root: Root, sessionId: string): void {
  withExistingTable(root, (table) => unknownSlots(table, sessionId, { sessionId }));
}

/** Tells a resumed session which of its calls are UNKNOWN, if any are. */
export function unknownCallsNotice(root: Root, sessionId: string): string | undefined {
  const unknown = withExistingTable(root, (table) => unknownSlots(table, sessionId)) ?? [];
  const lost = unknown.filter((slot) => !isUnderway(slot));
  if (lost.length === 0) return undefined;
  return [
    `rootbound: the outcome of ${plural(lost.length, 'call')} of this session is UNKNOWN. Check what happened before any retry.`,
    ...lost
      .slice(-MAX_LISTED)
      .map((slot) => `  ${slot.tool} at ${startedAt(slot)}: call ${slot.callId}, slot ${slot.slot}`),
    `Next: ${suggest(root, 'slots', '--unknown')}`,
  ].join('\n');
}
