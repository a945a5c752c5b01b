import type { Shift } from '../../../paths/shift.ts';
import type { SessionsPart } from '../../contract/sessions.ts';
import { appendRepathed } from './append-repathed.ts';
import { carryJobs, carrySessionIndexes } from './carry-indexes.ts';
import { carrySettings } from './carry-settings.ts';
import { promptHistory } from './history.ts';
import { carryProjectEntries, projectEntry } from './project-entry.ts';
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

export const carry: SessionsPart['carry'] = {
  prepare: (order) => ({
    ...order,
    folders: order.folders.flatMap((folder) => [folder, ...otherSpelling(folder)]),
    shifts: inClientSpellings(order.shifts),
  }),
  plan(order, placed) {
    carrySessionIndexes(order, placed);
    carryProjectEntries(order);
    carrySettings(order);
    carryJobs(order, placed);
  },
  relocation: async () => (await import('./relocate.ts')).relocation,
  kinds: [projectEntry, promptHistory, appendRepathed],
};
