// Turns another program's two files per slot into rows of the ledger.
import { join } from 'node:path';
import * as v from 'valibot';
import type { FileSlot } from '../../agents/contract/foreign-root.ts';
import { foreignRoot } from '../../agents/roots.ts';
import { ledgerFile, type SlotTable, withExistingTable, withTable } from '../../ledger/table.ts';
import { suggest } from '../../store/suggest.ts';
import { isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { plural } from '../../system/text.ts';
import { absolutePath, defineWrite } from '../../writes/write.ts';
import type { CarryStep, RepairRequest } from '../step.ts';

const fileOf = ({ folder, slot }: FileSlot): string => join(folder, slot);

/** One entry for each slot. A slot that is in two folders is acknowledged if it is in either. */
function merged(files: FileSlot[]): Map<string, FileSlot> {
  const slots = new Map<string, FileSlot>();
  for (const file of files) {
    const other = slots.get(file.slot);
    if (other && other.callId !== file.callId) {
      throw new Refusal(`${fileOf(file)} holds a different call id than ${fileOf(other)}.`);
    }
    if (!other?.acknowledged) slots.set(file.slot, file);
  }
  return slots;
}

/** Refuses a row that disagrees with its files, and gives the slots that are acknowledged by their row alone. */
function compareRows(table: SlotTable, slots: Map<string, FileSlot>): number {
  let ahead = 0;
  for (const { slot, callId, state } of table.states()) {
    const file = slots.get(slot);
    if (!file) continue;
    const disagreement = `${fileOf(file)} disagrees with its row in ${ledgerFile(table.root)}`;
    if (callId !== file.callId) {
      throw new Refusal(`${disagreement}: the row has the call id "${callId}", the file "${file.callId}".`);
    }
    if (state === 'consumed' && file.acknowledged) {
      const settle = suggest(table.root, 'slots', 'settle', slot);
      throw new Refusal(
        `${disagreement}: the row is UNKNOWN, but ${fileOf(file)}.done acknowledges it.`,
        settle,
      );
    }
    // As after a run that was killed when it had deleted the `.done` files.
    if (state === 'acknowledged' && !file.acknowledged) ahead++;
  }
  return ahead;
}

function commitRows(table: SlotTable, slots: Map<string, FileSlot>): void {
  const now = Date.now();
  table.transaction(() => {
    compareRows(table, slots);
    for (const { slot, callId, acknowledged } of slots.values()) {
      table.insertCarried({
        slot,
        callId,
        state: acknowledged ? 'acknowledged' : 'consumed',
        consumedAt: now,
      });
    }
  });
}

/** What a plan has read, so that applying it does not read every file again. The journal keeps only the folders. */
const alreadyRead = new WeakMap<object, FileSlot[]>();

const carrySlots = defineWrite(
  'tool-slots',
  v.object({ folders: v.array(absolutePath), ledger: absolutePath }),
  {
    summary: ({ folders, ledger }) =>
      `turn the slot files of ${plural(folders.length, 'folder')} into rows of ${ledger}, then delete them`,
    paths: ({ folders, ledger }) => [ledger, ...folders],
    apply(data, context) {
      const progress = (text: string): void => context.progress(text);
      const files =
        alreadyRead.get(data) ?? foreignRoot.readSlots(foreignRoot.slotFolders(context.root.path), progress);
      withTable(context.root, (table) => commitRows(table, merged(files)));
      foreignRoot.deleteSlots(files, progress);
    },
    undo() {
      throw new Refusal('`carry tool-slots` has no undo.');
    },
  },
);

export const toolSlots: CarryStep<RepairRequest> = {
  name: 'tool-slots',
  kinds: [carrySlots],
  check: (_, { root, retired }) => foreignRoot.refuseInUse(root, retired),
  plan(request) {
    const { root } = request;
    if (!isFolder(root.path)) throw new Refusal(`The root ${root.path} does not exist.`);
    if (request.apply) foreignRoot.refuseInUse(root, request.retired);
    const data = { folders: foreignRoot.slotFolders(root.path), ledger: ledgerFile(root) };
    const files = foreignRoot.readSlots(data.folders, (text) => request.progress(text));
    alreadyRead.set(data, files);
    const slots = merged(files);
    const done = (some: FileSlot[]): number => some.filter((file) => file.acknowledged).length;
    const acknowledged =
      done([...slots.values()]) + (withExistingTable(root, (table) => compareRows(table, slots)) ?? 0);
    const notes = [
      `${foreignRoot.writer} itself cannot see the new rows, so it could run these calls again. Carry only a root that it no longer serves.`,
      'This step has no undo. Take a snapshot first if you may need the files.',
    ];
    return {
      title: `Carry the tool slots of ${root.path}`,
      writes: slots.size > 0 ? [carrySlots(data)] : [],
      changed: slots.size,
      counts: { consumed: slots.size - acknowledged, acknowledged, files: files.length + done(files) },
      notes: slots.size > 0 ? notes : [],
      subjects: [root.path],
      final: true,
    };
  },
};
