// How a project's memory follows a move or a copy.
import { dirname, join } from 'node:path';
import type { MemoryStore, PlaceOrder } from '../../agents/contract/relocation.ts';
import { contains } from '../../paths/containment.ts';
import { type Shift, shiftedCwd, shiftOf } from '../../paths/shift.ts';
import { suggest } from '../../store/suggest.ts';
import { isFolder, isSameEntry, namesIn, realPath } from '../../system/files.ts';
import { folderIdentity } from '../../system/folder-identity.ts';
import { entryAt } from '../../system/tree.ts';
import { type Succession, takeFormerMemory } from './divide.ts';
import { MemoryEdits, readMemory } from './edits.ts';
import { type ArrivingMemory, bringMemory } from './merge.ts';

export interface MemoryCarry extends PlaceOrder {
  shifts: Shift[];
  /** The projects and checkouts that are carried, by their old paths. */
  paths: string[];
  /** Whether a session, or with no id a folder, lies under a shift and still is not taken. */
  stays(place: { id?: string; cwd: string }): boolean;
  /** For an old path that another project has come to. */
  newcomerAt(path: string): Succession | undefined;
  /** For a new path whose last project is now at `path`, and has not been carried there. */
  predecessorAt(path: string): (Succession & { path: string }) | undefined;
}

/** Where a project's memory waits for its carry, once another project's has taken the folder. */
const waitingFolder = (folder: string, project: string): string =>
  `${folder}.of-${folderIdentity(project).inode}`;

/** A folder that links into the project at its path has the memory of whichever project is there. */
const linksInto = (path: string, folder: string): boolean =>
  !contains(path, folder) && contains(path, realPath(folder));

function transferMemory(edits: MemoryEdits, from: string, to: string, keepOriginal: boolean): void {
  const { draft } = edits;
  const sendTo = (path: string): void => draft.transfer(from, path, keepOriginal);
  if (edits.isFree(to)) return sendTo(to);
  if (isFolder(from) && entryAt(draft.sourceOf(to))?.isFile() !== true) {
    for (const name of namesIn(from)) transferMemory(edits, join(from, name), join(to, name), keepOriginal);
    return;
  }
  const text = readMemory(from);
  const isSent = bringMemory(edits, { text, file: { path: from, sendTo } }, to);
  if (!isSent && !keepOriginal && text !== undefined) edits.set(from, undefined);
}

/** Returns the folders that it may leave empty. */
export function carryMemory(order: MemoryCarry, store: MemoryStore): string[] {
  const { root, draft, shifts, paths } = order;
  const edits = new MemoryEdits(draft);
  const listed = store.list(root, [...paths, ...paths.map((path) => shiftedCwd(shifts, path))]);
  const isTaken = (cwd: string): boolean => shiftOf(shifts, cwd) !== undefined && !order.stays({ cwd });
  const leaving = new Map(
    listed.toReversed().flatMap(({ path, folder }) => (isTaken(path) ? [[folder, path]] : [])),
  );
  const arrivals = new Set([...leaving.values(), ...paths].map((path) => shiftedCwd(shifts, path)));
  /** Memory has no transcript to say whose it is. If a neighbour uses the folder too, it is copied and not taken. */
  const isShared = (folder: string, isSucceeded: boolean): boolean =>
    listed.some((other) => other.folder === folder && !isTaken(other.path)) ||
    (store.sessionsBeside?.(root, folder) ?? []).some(
      ({ id, cwd }) => cwd !== undefined && (!isTaken(cwd) || (!isSucceeded && order.stays({ id, cwd }))),
    );
  const parts: [files: Map<string, ArrivingMemory>, to: string][] = [];
  const transfers: [from: string, to: string, keepOriginal: boolean][] = [];

  for (const { path, folder } of listed.filter(
    (each) => arrivals.has(each.path) && !leaving.has(each.folder),
  )) {
    const predecessor = order.predecessorAt(path);
    if (!predecessor || linksInto(path, folder)) continue;
    const waiting = waitingFolder(folder, predecessor.path);
    if (draft.isTaken(waiting)) continue;
    // Even an empty one tells its carry to leave the folder alone.
    draft.ensureFolder(waiting);
    const files = takeFormerMemory(edits, store, folder, predecessor);
    parts.push([files, waiting]);
    if (files.size > 0)
      draft.note(
        `The project that was at ${path} is now at ${predecessor.path}. Its memory waits in ${waiting} for:\n  ${suggest(root, 'carry', '--apply', '-C', predecessor.path)}`,
      );
  }
  for (const [folder, path] of leaving) {
    const cwd = shiftedCwd(shifts, path);
    const waiting = isFolder(cwd) ? waitingFolder(folder, cwd) : undefined;
    const from = waiting !== undefined && isFolder(waiting) ? waiting : folder;
    if (!isFolder(from)) continue;
    const to = store.folderFor(order, cwd, folder);
    if (to === from || isSameEntry(from, to)) continue;
    const newcomer = from === folder ? order.newcomerAt(path) : undefined;
    if (newcomer && linksInto(path, folder)) continue;
    const isKept = from === folder && isShared(folder, newcomer !== undefined);
    if (newcomer && !isKept) parts.push([takeFormerMemory(edits, store, folder, newcomer), to]);
    else transfers.push([from, to, isKept || (from === folder && shiftOf(shifts, path)?.mode !== 'move')]);
  }

  for (const [from, to, keepOriginal] of transfers) transferMemory(edits, from, to, keepOriginal);
  for (const [files, to] of parts) for (const [name, file] of files) bringMemory(edits, file, join(to, name));
  edits.finish();
  return transfers.flatMap(([from, to, keepOriginal]) =>
    keepOriginal ? [] : [...(draft.sourceOf(to) === from ? [] : [from]), dirname(from)],
  );
}
