import type { Root } from '../store/root.ts';
import { Refusal } from '../system/refusal.ts';
import { duplicate, uncommitted } from './denial.ts';
import { SlotTable } from './table.ts';

/** `absent`: never consumed. `unknown`: consumed, and nobody has reported an outcome. */
export type Verdict = 'absent' | 'unknown' | 'acknowledged';

/** A slot is the right to run one call, once. Slots are shared by every process that uses the root. */
export interface Ledger {
  /** Durably takes the slot. It throws a `Refusal` for a duplicate or a failed commit: do not run the call then. */
  consume(slot: string, callId: string): void;
  /** Records that the outcome is known. It throws a `Refusal` for another call id, or a second time. */
  acknowledge(slot: string, callId: string): void;
  verify(slot: string): Verdict;
  close(): void;
}

const MAX_NAME_LENGTH = 512;

/** SQLite would cut a name at a NUL and mend a lone surrogate, and two names could become one. */
export function checkName(what: string, name: string): string {
  const fits = typeof name === 'string' && name !== '' && name.length <= MAX_NAME_LENGTH;
  if (fits && !/[\p{Cc}\p{Cs}]/u.test(name)) return name;
  throw new Refusal(
    `A ${what} must be text of 1 to ${MAX_NAME_LENGTH} characters, with no control character.`,
  );
}

/** The slot of a key of `rootbound once`. */
export const keySlot = (key: string): string => `once:${key}`;

export const verdictOf = (state: string | undefined): Verdict =>
  state === undefined ? 'absent' : state === 'consumed' ? 'unknown' : 'acknowledged';

/** Opens the root's ledger, and makes it if there is none. */
export function openLedger(root: Root): Ledger {
  const table = new SlotTable(root);
  const checked = (slot: string, callId: string) => ({
    slot: checkName('slot', slot),
    callId: checkName('call id', callId),
  });
  return {
    consume(slot, callId) {
      const names = checked(slot, callId);
      let earlier;
      try {
        earlier = table.consume({ ...names, kind: 'library' });
      } catch (error) {
        throw uncommitted(error);
      }
      if (earlier) throw duplicate(root, earlier);
    },
    acknowledge(slot, callId) {
      if (table.transaction(() => table.acknowledge(checked(slot, callId)))) return;
      const found = table.get(slot);
      const cause = !found
        ? 'it was never consumed'
        : found.callId === callId
          ? 'it is acknowledged already'
          : `the call ${found.callId} consumed it`;
      throw new Refusal(`The call ${callId} cannot acknowledge the slot ${slot}: ${cause}.`);
    },
    verify: (slot) => verdictOf(table.get(checkName('slot', slot))?.state),
    close: () => table.close(),
  };
}
