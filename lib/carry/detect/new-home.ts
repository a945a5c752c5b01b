// A home that is copied whole brings the agents' stores along with the projects. What those stores have under the
// old paths is no original's, so for them the copy is a move. For git's pointers it stays a copy.
import { agents } from '../../agents/index.ts';
import { contains, repath } from '../../paths/containment.ts';
import type { Shift } from '../../paths/shift.ts';
import { formerHome } from '../../store/root-mark.ts';
import type { Root } from '../../store/root.ts';
import { exists, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import type { Write } from '../../writes/write.ts';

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

/** A folder with no mark from before is known by its place in the home, and by the sessions that ran there. */
export function fromOldHome(root: Root, to: string): Shift[] {
  const home = formerHome(root);
  if (!home || to === home.to || !contains(home.to, to)) return [];
  const from = repath(to, home.to, home.from);
  const ranThere = agents.some(
    ({ sessions }) => sessions.carry && sessions.list(root, [from]).some(({ cwd }) => cwd === from),
  );
  return ranThere && !contains(home.to, from)
    ? [{ from, to, mode: exists(from) ? 'copy' : 'unsure', trusted: true }]
    : [];
}
