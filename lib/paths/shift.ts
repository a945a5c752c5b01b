import { mapStrings } from '../formats/json-strings.ts';
import { contains, repath } from './containment.ts';

interface Endpoints {
  from: string;
  to: string;
  /** Only a move takes anything away from the old path. */
  mode: 'move' | 'copy' | 'unsure';
}

/** One folder that is, or is about to be, somewhere else. */
interface FolderShift extends Endpoints {
  removed?: false | undefined;
  /** Whether the trust that the user gave to `from` may follow. */
  trusted: boolean;
}

/** A worktree that is gone. Whatever ran in it goes to `to` itself, which has its own trust. */
interface RemovedWorktree extends Endpoints {
  removed: true;
  trusted: false;
}

export type Shift = FolderShift | RemovedWorktree;

/** The innermost shift that takes a path along. */
export function shiftOf(shifts: readonly Shift[], path: string): Shift | undefined {
  const arrived = ({ from, to }: Shift): boolean => contains(from, to) && contains(to, path);
  return shifts
    .filter((shift) => contains(shift.from, path) && !arrived(shift))
    .sort((a, b) => b.from.length - a.from.length)[0];
}

/** Where a file or folder is after the shifts. */
export function shifted(shifts: readonly Shift[], path: string): string {
  const shift = shiftOf(shifts, path);
  return shift ? repath(path, shift.from, shift.to) : path;
}

/** Where a session that ran in `cwd` runs after the shifts. */
export function shiftedCwd(shifts: readonly Shift[], cwd: string): string {
  const shift = shiftOf(shifts, cwd);
  return shift?.removed ? shift.to : shifted(shifts, cwd);
}

/** A copy of some JSON in which every string that is a path, or an option such as `--dir=/path`, is shifted. */
export const shiftedJson = <T>(shifts: readonly Shift[], value: T): T =>
  mapStrings(value, (text) =>
    text.replace(
      /^(--?[\w-]+=)?((?:\/|\\\\|[a-z]:[\\/]).*)$/is,
      (_, option = '', path: string) => option + shifted(shifts, path),
    ),
  );
