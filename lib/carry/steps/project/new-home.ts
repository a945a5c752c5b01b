// A home that is copied whole brings the agents' stores along with the projects. What those stores have under the
// old paths is no original's, so for them the copy is a move. For git's pointers it stays a copy.
import { contains, repath } from '../../../paths/containment.ts';
import type { Shift } from '../../../paths/shift.ts';
import { formerHome } from '../../../store/root-mark.ts';
import type { Root } from '../../../store/root.ts';
import { realPath } from '../../../system/files.ts';
import { Refusal } from '../../../system/refusal.ts';
import type { Write } from '../../../writes/write.ts';

export function cameWithHome(root: Root, shift: Shift): boolean {
  const home = shift.mode === 'move' ? undefined : formerHome(root);
  if (!home || !contains(home.from, shift.from)) return false;
  return shift.removed
    ? contains(home.to, shift.to) && !contains(home.to, shift.from)
    : repath(shift.from, home.from, home.to) === shift.to;
}

/** A store may be a symlink into the old home, or a variable may still name it. */
export function refuseWritesToOldHome(root: Root, writes: Write[]): void {
  const home = formerHome(root);
  const shared = writes
    .flatMap(({ paths }) => paths.map(realPath))
    .find((path) => home && contains(home.from, path) && !contains(home.to, path));
  if (shared)
    throw new Refusal(
      `Cannot write ${shared}: it belongs to ${home?.from}, of which this home is a copy. Mend the symlink or the variable that leads there.`,
    );
}
