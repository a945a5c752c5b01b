// What a user does with slots by hand.
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { Refusal } from '../system/refusal.ts';
import { isUnderway } from './denial.ts';
import { keySlot } from './ledger.ts';
import { reconcile, unknownSlots } from './reconcile.ts';
import type { Slot } from './slot.ts';
import { type SlotTable, withExistingTable } from './table.ts';

const MIN_PREFIX_LENGTH = 6;

export function listSlots(root: Root, only: { unknown?: boolean; session?: string }): Slot[] {
  const slots = withExistingTable(root, (table) => {
    const unknown = unknownSlots(table, only.session);
    return only.unknown ? unknown : table.list(only.session);
  });
  return slots ?? [];
}

/** `name` is a slot, a key of `once`, or the start of a slot that is a digest. */
function lookUp(table: SlotTable, name: string): Slot | undefined {
  const exact = table.get(name) ?? table.get(keySlot(name));
  if (exact || name.length < MIN_PREFIX_LENGTH || !/^[0-9a-f]+$/.test(name)) return exact;
  const found = table.startingWith(name);
  if (found.length > 1) throw new Refusal(`${found.length} slots start with ${name}. Give more of it.`);
  return found[0];
}

function current(table: SlotTable, name: string): Slot | undefined {
  const slot = lookUp(table, name);
  if (!slot) return undefined;
  reconcile(table, [slot]);
  return table.get(slot.slot);
}

export const findSlot = (root: Root, name: string): Slot | undefined =>
  withExistingTable(root, (table) => current(table, name));

export interface Decision {
  action: 'settle' | 'release';
  /** The exit status that a settled key is to report. */
  status?: number | undefined;
  /** Act on a call that is still running, or release one that has finished. */
  force?: boolean | undefined;
}

/** Settles a slot, as having happened, or releases it, as not. Gives the slot as it was. */
export function decideSlot(root: Root, name: string, { action, status, force }: Decision): Slot {
  const decided = withExistingTable(root, (table) => {
    const slot = current(table, name);
    if (!slot) return undefined;
    const forced = suggest(root, 'slots', action, slot.slot, '--force');
    if (isUnderway(slot) && !force) {
      throw new Refusal(
        `The call of the slot ${slot.slot} is still running, under process ${slot.owner}.`,
        forced,
      );
    }
    if (slot.state === 'acknowledged' && action === 'settle') return slot;
    if (slot.state === 'acknowledged' && !force) {
      throw new Refusal(`The slot ${slot.slot} is acknowledged. Released, its call could run again.`, forced);
    }
    if (action === 'settle' ? table.acknowledge(slot, status) : table.release(slot)) return slot;
    throw new Refusal(`The slot ${slot.slot} has just changed.`, suggest(root, 'slots', 'verify', slot.slot));
  });
  if (!decided) throw new Refusal(`There is no slot ${name} in ${root.path}.`, suggest(root, 'slots'));
  return decided;
}
