import type { Shift } from '../../../paths/shift.ts';
import type { CarriedSession, CarryOrder, SessionsPart } from '../../contract/sessions.ts';
import { appendRepathed } from './append-repathed.ts';
import { carryJobs, carrySessionIndexes } from './carry-indexes.ts';
import { carrySessions } from './carry-sessions.ts';
import { carrySettings } from './carry-settings.ts';
import { carryHistory, promptHistory } from './history.ts';
import { carryMemory, tidySlugFolders } from './memory.ts';
import { carryProjectEntries, projectEntry, projectKeys } from './project-entry.ts';
import { clientSpelling, otherSpelling } from './slug.ts';

/** The same shifts, from each spelling that the client may have written and to the one that it will look for. */
const inClientSpellings = (shifts: Shift[]): Shift[] =>
  shifts
    .flatMap((shift) =>
      [shift.from, ...otherSpelling(shift.from)].map((from) => ({
        ...shift,
        from,
        to: clientSpelling(shift.to),
      })),
    )
    .filter(({ from, to }) => from !== to);

function plan(given: CarryOrder): CarriedSession[] {
  const folders = given.folders.flatMap((folder) => [folder, ...otherSpelling(folder)]);
  const order = { ...given, folders, shifts: inClientSpellings(given.shifts) };
  const carried = carrySessions(order);
  if (!order.onlySessions) {
    carryMemory(order, order.shifts.length > 0 ? projectKeys(order.root) : [], carried);
    carrySessionIndexes(order, carried);
  }
  tidySlugFolders(order);
  if (order.onlySessions) return carried;
  carryProjectEntries(order);
  carryHistory(order);
  carrySettings(order);
  carryJobs(order, carried);
  return carried;
}

export const carry: SessionsPart['carry'] = { plan, kinds: [projectEntry, promptHistory, appendRepathed] };
