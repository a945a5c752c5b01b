import { findProject } from '../checkout/project.ts';
import { isLedgerDamaged, WHAT_A_NEW_LEDGER_FORGETS } from '../ledger/damage.ts';
import { isUnderway } from '../ledger/denial.ts';
import { unknownSlots } from '../ledger/reconcile.ts';
import { pruneRunningMarks } from '../ledger/running.ts';
import type { Slot } from '../ledger/slot.ts';
import { damagedLedger, withExistingTable } from '../ledger/table.ts';
import { suggest } from '../store/suggest.ts';
import { plural } from '../system/text.ts';
import { showingBadFiles } from './bad-files.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

const TOOL_SLOT_LIFE_MS = 30 * 24 * 3_600_000;

function slotFindings({ root, project, all }: StatusRequest): Finding[] {
  if (isLedgerDamaged(root)) {
    const { message, next } = damagedLedger(root);
    return [
      {
        topic: 'slots',
        level: 'problem',
        message: `${message} Set it aside. ${WHAT_A_NEW_LEDGER_FORGETS}`,
        next,
      },
    ];
  }
  const lost = withExistingTable(root, (table) => unknownSlots(table).filter((slot) => !isUnderway(slot)));
  if (!lost) return [];
  if (lost.length === 0) return [{ topic: 'slots', level: 'ok', message: 'No call is UNKNOWN.' }];
  const isHere = ({ checkout }: Slot): boolean =>
    checkout !== null && (all || findProject(checkout).path === project.path);
  const here = lost.filter(isHere).length;
  const where = here === lost.length ? '' : `, ${here} of them in ${all ? 'a checkout' : 'this project'}`;
  const message = `The outcome of ${plural(lost.length, 'call')} is UNKNOWN${where}.`;
  return [
    {
      topic: 'slots',
      level: here > 0 ? 'problem' : 'note',
      message,
      next: suggest(root, 'slots', '--unknown'),
    },
  ];
}

export const slotsUpkeep: Upkeep = {
  status: showingBadFiles(slotFindings),
  prune({ root, dryRun, olderThanMs = TOOL_SLOT_LIFE_MS }) {
    if (!dryRun) pruneRunningMarks(root);
    const count = withExistingTable(root, (table) => table.retire(Date.now() - olderThanMs, dryRun));
    return [{ what: 'acknowledged slot', count: count ?? 0 }];
  },
};
