// Which registered projects a carry is about. A path alone does not say: projects come and go at one path.
import { findProject } from '../../../checkout/project.ts';
import { contains } from '../../../paths/containment.ts';
import { type Shift, shifted, shiftOf } from '../../../paths/shift.ts';
import { findEntry } from '../../../sessions/entries.ts';
import type { RegisteredProject, Registry } from '../../../store/registry.ts';
import { isSameFolder } from '../../../system/folder-identity.ts';
import type { TreeRepository } from '../../git/marks.ts';
import type { Tree } from './tree.ts';

function isInTree(
  tree: Tree,
  repositories: TreeRepository[],
  registry: Registry,
  entry: RegisteredProject,
  withHome: Shift[],
): boolean {
  const shift = shiftOf(tree.shifts, entry.path);
  if (!shift) return false;
  const mark = repositories.find(({ oldPath }) => oldPath === entry.path)?.mark;
  // The registry of a copied home knows the original's folders.
  const isCopy = shift.mode !== 'move' || shiftOf(withHome, entry.path) !== undefined;
  const folder = isCopy ? entry.path : tree.present(entry.path);
  const isIt = (other: RegisteredProject): boolean =>
    (mark !== undefined && other.id === mark.id) || isSameFolder(other, folder);
  if (isIt(entry)) return true;
  if (tree.pending || registry.projects.some((other) => other.path === entry.path && isIt(other)))
    return false;
  // Nothing is known to be it, as on another machine. The old path decides, unless a newcomer lives there.
  return isCopy || !isSameFolder(entry, entry.path);
}

export interface Ownership {
  /** Whether a shift may take a session that is registered to this project. */
  owns: (entry: RegisteredProject, shift: Shift) => boolean;
  /** The projects whose records change. One that `moves` is in the tree; another only has a checkout there. */
  entries: { entry: RegisteredProject; moves: boolean }[];
}

export function ownership(
  tree: Tree,
  repositories: TreeRepository[],
  registry: Registry,
  shifts: Shift[],
  withHome: Shift[],
): Ownership {
  const inside = new Set(
    registry.projects.filter((entry) => isInTree(tree, repositories, registry, entry, withHome)),
  );
  const tops = [
    ...shifts.map(({ from, to }) => (tree.pending ? from : to)),
    ...tree.gitFolders.map((folder) => tree.present(folder)),
  ];
  const around = new Set([
    ...tops.flatMap((folder) => findEntry(registry, findProject(folder)) ?? []),
    // A subfolder that was moved out of its project.
    ...registry.projects.filter(({ path }) =>
      tree.shifts.some(({ from }) => from !== path && contains(path, from)),
    ),
  ]);
  return {
    // A project that was nested in a removed worktree, or only looks like one, has no home in this one.
    owns: (entry, shift) =>
      around.has(entry) ||
      (inside.has(entry) && (!shift.removed || contains(shifted(tree.shifts, entry.path), shift.to))),
    entries: [...new Set([...inside, ...around])].map((entry) => ({
      entry,
      moves: inside.has(entry) && shiftOf(tree.shifts, entry.path)?.mode === 'move',
    })),
  };
}
