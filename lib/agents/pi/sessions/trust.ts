// trust.json says, by path, whether a project's `.pi/` may load. The nearest entry at or above a folder decides.
import { join } from 'node:path';
import { shifted, shiftOf } from '../../../paths/shift.ts';
import type { JsonEdit } from '../../../writes/json-edits.ts';
import { planJsonEdits } from '../../shared/json-file.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { contains } from '../../../paths/containment.ts';
import { piFolder } from './store.ts';

function decisionFor(trust: Record<string, unknown>, folder: string): unknown {
  const [nearest = ''] = Object.keys(trust)
    .filter((path) => typeof trust[path] === 'boolean' && contains(path, folder))
    .sort((a, b) => b.length - a.length);
  return trust[nearest];
}

export function carryPiTrust({ root, shifts: all, draft }: CarryOrder): void {
  const shifts = all.filter(({ removed }) => !removed);
  if (shifts.length === 0) return;
  planJsonEdits(draft, { file: join(piFolder(root), 'trust.json'), locked: true }, (trust) =>
    // A folder may have its decision from a parent that stays behind.
    [...new Set([...Object.keys(trust), ...shifts.map(({ from }) => from)])].flatMap((from): JsonEdit[] => {
      const [shift, to, value] = [shiftOf(shifts, from), shifted(shifts, from), decisionFor(trust, from)];
      const isOwn = from in trust;
      if (!shift || value === undefined || to in trust || (!isOwn && decisionFor(trust, to) === value))
        return [];
      if (value === true && !shift.trusted) {
        draft.note(`pi's trust in ${from} stays behind. Name that path with --from to carry it.`);
        return [];
      }
      return isOwn && shift.trusted && shift.mode === 'move'
        ? [{ kind: 'rename-key', path: [from], to }]
        : [{ kind: 'add-key', path: [to], value }];
    }),
  );
}
