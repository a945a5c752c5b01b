// The save points of a project's checkouts, as the commands that read them find them.
import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import { commitNamed, readingAt } from '../checkout/git.ts';
import { findProject, type Repository, repositoryOf } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import { readRegistry } from '../store/registry.ts';
import { isFolder } from '../system/files.ts';
import {
  allRows,
  type CheckoutRow,
  groupRows,
  repositoryAt,
  rowsOf,
  type SavedCheckout,
} from './checkouts.ts';
import type { Dropped, Point, Store, Version } from './store.ts';

/** A version with its content, and the newest save point that has it. */
export interface SavedFile extends Version {
  content: string;
  last: Point;
  /** The save point after that one. */
  next: Point | undefined;
}

export interface History extends SavedCheckout {
  /** Newest first, as are the files. */
  points: Point[];
  files: SavedFile[];
  /** Tracked files that had been deleted. */
  deletions: Version[];
}

export const isHeldBy = ({ id, checkout }: Point, version: Version): boolean =>
  version.checkout === checkout && version.first <= id && id < (version.until ?? Infinity);

export const droppedAt = ({ dropped }: Point): Dropped[] => JSON.parse(dropped ?? '[]') as Dropped[];

function readRow(store: Store, { id }: CheckoutRow): Pick<History, 'points' | 'files' | 'deletions'> {
  const points = store.all<Point>('SELECT * FROM points WHERE checkout = ? ORDER BY id', id);
  const versions = store.all<Version>(
    'SELECT * FROM versions WHERE checkout = ? ORDER BY until IS NULL, until',
    id,
  );
  let at = 0;
  const files = versions.flatMap((version) => {
    while ((points[at]?.id ?? Infinity) < (version.until ?? Infinity)) at++;
    const [{ content }, last] = [version, points[at - 1]];
    return content !== null && last ? { ...version, content, last, next: points[at] } : [];
  });
  return { points, files, deletions: versions.filter(({ content }) => content === null) };
}

export function readHistory(store: Store, saved: SavedCheckout): History {
  const rows = saved.rows.map((row) => readRow(store, row));
  return {
    ...saved,
    points: rows.flatMap(({ points }) => points).sort((one, other) => other.id - one.id),
    files: rows
      .flatMap(({ files }) => files)
      .sort((one, other) => other.last.id - one.last.id || one.staged - other.staged),
    deletions: rows.flatMap(({ deletions }) => deletions),
  };
}

/** The rows of repositories that are nowhere to be found. The registry knows where one was carried. */
function orphanRows(store: Store, isWanted: (row: CheckoutRow) => boolean): CheckoutRow[] {
  const wasCarried = (row: CheckoutRow): boolean =>
    readRegistry(store.root)
      .projects.filter(({ formerPaths }) => formerPaths?.includes(row.project))
      .map(({ path }) => findProject(path))
      .some(
        (project) => project.kind === 'repository' && rowsOf(store, project).some(({ id }) => id === row.id),
      );
  return allRows(store).filter((row) => isWanted(row) && !repositoryAt(row) && !wasCarried(row));
}

/** As after `rm -rf .git && git init`: the folder is older than the row's last save, and its git folder is newer. */
function wasBegunAnew(store: Store, { path, commonDir }: Repository, row: CheckoutRow): boolean {
  const saved = store.number('SELECT max(time) FROM points WHERE checkout = ?', row.id);
  const [folder, git] = [statSync(path).birthtimeMs, statSync(commonDir).birthtimeMs];
  return row.project === path && folder > 0 && folder < saved && saved < git;
}

/**
 * With those of a repository that is gone, if this one has taken over: it was cloned to the same place again or begun
 * anew in the same folder, or a carry has named that place as its former one.
 */
export async function savedCheckouts(store: Store, repository: Repository): Promise<SavedCheckout[]> {
  const rows = rowsOf(store, repository);
  let formerPaths: string[] | undefined;
  const wasAt = (project: string): boolean =>
    (formerPaths ??=
      readRegistry(store.root).projects.find(({ path }) => path === repository.path)?.formerPaths ??
      []).includes(project);
  const isEarlier = ({ id, project }: CheckoutRow): boolean =>
    !rows.some((row) => row.id === id) &&
    (project === repository.path || (!isFolder(project) && wasAt(project)));
  for (const row of orphanRows(store, isEarlier)) {
    const sql =
      'SELECT DISTINCT head FROM points WHERE checkout = ? AND head IS NOT NULL ORDER BY id LIMIT 1';
    const [oldest] = store.all<{ head: string }>(sql, row.id);
    const isClone = oldest && (await commitNamed(readingAt(store.root, repository.path), oldest.head));
    if (isClone || wasBegunAnew(store, repository, row)) rows.unshift(row);
  }
  return groupRows(rows, repository);
}

/** The saved checkouts of the project that a real path is in, or was in before its checkout was removed. */
export async function savedAround(store: Store, path: string): Promise<SavedCheckout[]> {
  const checkout = findOutermostCheckout(path);
  const here = checkout ? await savedCheckouts(store, repositoryOf(checkout)) : [];
  const placeOf = ({ project, place }: CheckoutRow): string => resolve(project, place);
  const known = new Set(here.flatMap(({ rows }) => rows.map(({ id }) => id)));
  const isCloser = (row: CheckoutRow): boolean =>
    !known.has(row.id) && contains(placeOf(row), path) && placeOf(row).length > (checkout?.path.length ?? 0);
  const closer = allRows(store).findLast(isCloser);
  if (!closer) return here;
  const repository = repositoryAt(closer);
  if (repository) return savedCheckouts(store, repository);
  const orphans = orphanRows(store, (row) => row.repository === closer.repository);
  return orphans.length > 0 ? groupRows(orphans, undefined) : here;
}

/** The saved checkout that a real path is in, and the path from its top. */
export function locate(
  saved: SavedCheckout[],
  path: string,
): { saved: SavedCheckout; inner: string } | undefined {
  const [found] = saved
    .filter((one) => contains(one.path, path))
    .sort((one, other) => other.path.length - one.path.length);
  // A checkout that has no save points may lie in one that has.
  const isNested = found && (findOutermostCheckout(path)?.path.length ?? 0) > found.path.length;
  return found && !isNested ? { saved: found, inner: relative(found.path, path) } : undefined;
}
