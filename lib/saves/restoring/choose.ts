// Which saved versions a restore brings back.
import { join } from 'node:path';
import { findLosses, type Loss, presentState } from '../discarded.ts';
import { blobIdOf, digestOf, modeOf, presentFile } from '../files.ts';
import { type History, isHeldBy, type SavedFile } from '../history.ts';
import { isWithin } from '../names.ts';
import type { Point, Store } from '../store.ts';

export interface Selection {
  /** Each with the save point that it is taken from. */
  files: [SavedFile, Point][];
  /** Saved, but the file has newer changes that are not committed. */
  newer: SavedFile[];
  /** Discarded too, in older save points. */
  older: SavedFile[];
}

export function isPresent(top: string, { path, content, mode }: SavedFile): boolean {
  const now = presentFile(join(top, path));
  return now?.bytes !== undefined && modeOf(now.stats) === mode && digestOf(now.bytes) === content;
}

const firstOfEachPath = (files: SavedFile[]): SavedFile[] =>
  [...new Map(files.toReversed().map((file) => [file.path, file])).values()].reverse();

/** Committed content that a restore saved as its way back. Taking it unasked would discard the work again. */
const isWayBack = ({ blob, base, last }: SavedFile): boolean => blob === base && last.moment === 'restore';

const fromTheirLast = (files: SavedFile[]): Selection['files'] => files.map((file) => [file, file.last]);

/** A save point's files. Where the index held something else, `staged` chooses that. */
export function filesAt({ files }: History, point: Point, staged = false): SavedFile[] {
  const held = files.filter((file) => isHeldBy(point, file));
  return firstOfEachPath(held.sort((one, other) => (one.staged - other.staged) * (staged ? -1 : 1)));
}

/** The discarded files of the newest save point that has any. */
export async function chooseDiscarded(store: Store, history: History): Promise<Selection> {
  const losses = [...(await findLosses(store, history))];
  const lost = (loss: Loss): SavedFile[] =>
    firstOfEachPath(losses.flatMap(([file, its]) => (its === loss ? file : [])));
  const discarded = lost('discarded');
  const newest = discarded[0]?.last;
  const since = (newest ?? lost('replaced')[0]?.last)?.id ?? 0;
  return {
    files: fromTheirLast(discarded.filter(({ last }) => last === newest)),
    newer: lost('replaced').filter(({ last }) => last.id >= since),
    older: discarded.filter(({ last }) => last !== newest),
  };
}

/** All of a save point, but for the files that have other uncommitted content now. */
export async function chooseWhole(
  store: Store,
  history: History,
  point: Point,
  staged: boolean,
): Promise<Selection> {
  const { isUncommitted } = await presentState(store, history);
  const differing = filesAt(history, point, staged).filter((file) => !isPresent(history.path, file));
  const hasNewer = ({ path, kind, base }: SavedFile): boolean => {
    const now = presentFile(join(history.path, path));
    if (now?.bytes && base !== null && blobIdOf(now.bytes, point.head) === base) return false;
    return now !== undefined && (isUncommitted(path) || kind === 'enclosed');
  };
  const newer = new Set(differing.filter(hasNewer));
  const files = differing.filter((file) => !newer.has(file));
  return { files: files.map((file) => [file, point]), newer: [...newer], older: [] };
}

/**
 * For each file at or under the paths, the newest saved version that differs from the present one. In a folder that
 * has lost files, those that are as last saved, or were committed since, are not set back with them.
 */
export async function chooseNamed(
  store: Store,
  history: History,
  paths: string[],
  staged: boolean,
): Promise<Selection> {
  const chosen: SavedFile[] = [];
  for (const named of paths) {
    const versions = history.files
      .filter((file) => isWithin(named, file.path) && (!staged || file.staged) && !isWayBack(file))
      .sort((one, other) => one.staged - other.staged);
    const differing = firstOfEachPath(versions.filter((file) => !isPresent(history.path, file)));
    if (versions.every(({ path }) => path === named)) {
      chosen.push(...differing);
      continue;
    }
    const losses = await findLosses(store, history, ({ path }) => isWithin(named, path));
    const isLost = (file: SavedFile): boolean =>
      losses.has(file) ||
      (file.until === null && !file.staged) ||
      !presentFile(join(history.path, file.path));
    const lost = differing.filter(isLost);
    for (const file of lost.length > 0 ? lost : differing) chosen.push(file);
  }
  return { files: fromTheirLast(firstOfEachPath(chosen)), newer: [], older: [] };
}
