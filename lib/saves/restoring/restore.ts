// Restores files of one checkout, and the checkout itself if it has been removed.
import { join } from 'node:path';
import { checkoutAt } from '../../checkout/checkout.ts';
import { suggest } from '../../store/suggest.ts';
import { flush } from '../../system/flush.ts';
import { describeError, Refusal } from '../../system/refusal.ts';
import { findLosses } from '../discarded.ts';
import { statsOf } from '../files.ts';
import { type History, isHeldBy, type SavedFile } from '../history.ts';
import { EVERYTHING } from '../making/dangers.ts';
import { makeSavePoint } from '../making/save.ts';
import { isWithin, onDisk } from '../names.ts';
import type { Point, Store } from '../store.ts';
import { chooseDiscarded, chooseNamed, chooseWhole, filesAt, isPresent, type Selection } from './choose.ts';
import { planRemaking } from './worktree.ts';
import { obstacleTo, writeBack } from './write.ts';

interface RestoreRequest {
  history: History;
  /** Relative to the checkout. */
  paths: string[];
  from?: Point | undefined;
  /** A real path. */
  to?: string | undefined;
  staged?: boolean;
  dryRun?: boolean;
}

export interface Restored {
  checkout: string;
  /** Where the files are written. */
  folder: string;
  /** Where the HEAD is of a worktree that was made again. */
  remade: string | undefined;
  files: { file: SavedFile; point: Point; overwrites: boolean }[];
  left: { path: string; reason: string }[];
  newer: SavedFile[];
  older: SavedFile[];
  /** Restored files of which the index held another content. */
  stagedApart: SavedFile[];
  /** The save point of the state before. */
  before: number | undefined;
  warnings: string[];
}

async function select(
  store: Store,
  { history, paths, from, to, staged = false }: RestoreRequest,
): Promise<Selection> {
  const isNamed = ({ path }: SavedFile): boolean =>
    paths.length === 0 || paths.some((named) => isWithin(named, path));
  const taken = (files: SavedFile[], point?: Point): Selection => ({
    files: files.filter(isNamed).map((file) => [file, point ?? file.last]),
    newer: [],
    older: [],
  });
  if (from && paths.length === 0 && to === undefined) return chooseWhole(store, history, from, staged);
  if (from)
    return taken(
      filesAt(history, from, staged).filter((file) => to !== undefined || !isPresent(history.path, file)),
      from,
    );
  if (paths.length > 0) return chooseNamed(store, history, paths, staged);
  const { files, newer, older } = await chooseDiscarded(store, history);
  // Elsewhere, nothing newer is in the way.
  return to === undefined
    ? { files, newer, older }
    : { ...taken([...files.map(([file]) => file), ...newer]), older };
}

async function saveFirst(store: Store, history: History, result: Restored): Promise<void> {
  const checkout = checkoutAt(history.path);
  if (!checkout || result.folder !== history.path || result.files.length === 0) return;
  const dangers = result.files
    .filter(({ overwrites }) => overwrites)
    .map(({ file }) => ({
      path: file.path,
      threat: 'write' as const,
      reaches: EVERYTHING.filter((kind) => kind !== 'ignored'),
    }));
  try {
    result.before = (await makeSavePoint(store.root, { checkout, moment: 'restore', dangers }))?.point;
  } catch (error) {
    // Files that are missing can still come back.
    result.warnings.push(`The present state could not be saved: ${describeError(error)}`);
  }
}

async function writeSelection(
  store: Store,
  request: RestoreRequest,
  selection: Selection,
  remade?: string,
): Promise<Restored> {
  const { history, to, dryRun } = request;
  const folder = to ?? history.path;
  const { newer, older } = selection;
  const result: Restored = {
    checkout: history.path,
    folder,
    remade,
    files: [],
    left: [],
    newer,
    older,
    stagedApart: [],
    before: undefined,
    warnings: [],
  };
  const isUnguarded = folder !== history.path || !history.checkout;
  for (const [file, point] of selection.files.toSorted(([one], [other]) =>
    one.path < other.path ? -1 : 1,
  )) {
    const obstacle = obstacleTo(folder, file.path);
    const overwrites = obstacle === undefined && statsOf(join(folder, file.path)) !== undefined;
    if (overwrites && isPresent(folder, file)) continue;
    const reason = overwrites && isUnguarded ? 'another file is there' : obstacle;
    if (reason === undefined) result.files.push({ file, point, overwrites });
    else result.left.push({ path: file.path, reason });
  }
  if (!dryRun) {
    await saveFirst(store, history, result);
    result.files = result.files.filter(({ file, overwrites }) => {
      const reason = writeBack(store, folder, file, overwrites);
      if (reason !== undefined) result.left.push({ path: file.path, reason });
      return reason === undefined;
    });
    flush(result.files.map(({ file }) => join(folder, file.path)).filter((path) => onDisk(path) === path));
  }
  const written = new Map(
    result.files.filter(({ file }) => !file.staged).map(({ file, point }) => [file.path, point]),
  );
  result.stagedApart = history.files.filter((file) => {
    const point = file.staged ? written.get(file.path) : undefined;
    return point !== undefined && isHeldBy(point, file);
  });
  return result;
}

async function restoreRemoved(store: Store, request: RestoreRequest, point: Point): Promise<Restored> {
  const { history, to, dryRun, staged } = request;
  const everything: Selection = {
    files: filesAt(history, point, staged).map((file) => [file, point]),
    newer: [],
    older: [],
  };
  if (!history.repository || to !== undefined) return writeSelection(store, request, everything);
  const { head, commit, make } = await planRemaking(store.root, history.repository, history, point);
  if (dryRun) return writeSelection(store, request, everything, head);
  make();
  const remade = { ...history, checkout: checkoutAt(history.path) };
  const whole = await chooseWhole(store, remade, point, staged ?? false);
  // What was committed in it after the save point is newer than the saved files.
  const losses = commit === point.head ? undefined : await findLosses(store, remade);
  const files = whole.files.filter(([file]) => losses?.has(file) ?? true);
  const result = await writeSelection(store, { ...request, history: remade }, { ...whole, files }, head);
  // Git removes only a clean worktree, so its work may have been discarded just before.
  const lost = await chooseDiscarded(store, remade);
  const older = [...lost.files.map(([file]) => file), ...lost.older].filter(({ last }) => last.id < point.id);
  return { ...result, older };
}

export async function restore(store: Store, request: RestoreRequest): Promise<Restored> {
  const { history, paths, from, to } = request;
  const point = from ?? history.points[0];
  if (!history.checkout && point && paths.every((path) => path === ''))
    return restoreRemoved(store, request, point);
  if (!history.checkout && history.repository && to === undefined) {
    throw new Refusal(
      `The worktree ${history.path} has been removed. Make it again with all its files, or pass --to.`,
      suggest(store.root, 'restore', history.path),
    );
  }
  return writeSelection(store, request, await select(store, request));
}
