// Which of the store's rows belong to which checkout. A repository is known by what a move leaves as it is: its
// folder's identity or, across file systems, its published mark. So save points need no carrying.
import { dirname, relative, resolve } from 'node:path';
import { type Checkout, checkoutAt } from '../checkout/checkout.ts';
import { projectStanding } from '../checkout/project-mark.ts';
import { findProject, listCheckouts, type Repository, repositoryOf } from '../checkout/project.ts';
import { exists, isFolder } from '../system/files.ts';
import { folderIdentity } from '../system/folder-identity.ts';
import type { Store } from './store.ts';

export interface CheckoutRow {
  id: number;
  /** The identity of the repository's common folder. */
  repository: string;
  mark: string | null;
  /** Where the project was at the last save. */
  project: string;
  /** Relative to `project`. */
  place: string;
  /** The identity of the checkout's own git folder, which `git worktree move` keeps. */
  entry: string;
  /** The save point that holds the versions with no `until`. */
  latest: number | null;
}

function identityOf(folder: string): string {
  const { inode, born } = folderIdentity(folder);
  // With no time of birth, an inode alone could be that of a folder that was deleted.
  return `${inode} ${born && born !== '0' ? born : folder}`;
}

/** A copy bears its original's mark until it is carried, and must not pass for it. */
function markOf(repository: Repository): string | null {
  try {
    const standing = projectStanding(repository);
    return standing.kind === 'unmarked' || standing.kind === 'copy' ? null : standing.mark.id;
  } catch {
    // `status` reports a mark that cannot be read.
    return null;
  }
}

/** The repository of a row, if it is still where the row has it. */
export function repositoryAt({ project, repository }: CheckoutRow): Repository | undefined {
  const found = isFolder(project) ? findProject(project) : undefined;
  return found?.kind === 'repository' && identityOf(found.commonDir) === repository ? found : undefined;
}

export const allRows = (store: Store): CheckoutRow[] => store.all('SELECT * FROM checkouts ORDER BY id');

export function rowsOf(store: Store, repository: Repository): CheckoutRow[] {
  const [identity, mark] = [identityOf(repository.commonDir), markOf(repository)];
  return store
    .all<CheckoutRow>('SELECT * FROM checkouts WHERE repository = ? OR mark = ? ORDER BY id', identity, mark)
    .filter((row) => row.repository === identity || !repositoryAt(row));
}

/** Where a row's checkout is now, or would be if it had not been removed. */
function presentPath(
  { project, place, entry }: CheckoutRow,
  repository: Repository,
  live: Checkout[],
): string {
  const same = live.find(({ gitDir }) => identityOf(gitDir) === entry);
  const [before, moved] = [resolve(project, place), resolve(repository.path, place)];
  if (same) return same.path;
  if (!place.startsWith('../')) return moved;
  const hasStayed = exists(before) || (!live.some(({ path }) => path === moved) && isFolder(dirname(before)));
  return hasStayed ? before : moved;
}

/** The row for a checkout that is being saved, brought up to date. Call it within a change. */
export function claimRow(store: Store, checkout: Checkout): CheckoutRow {
  const repository = repositoryOf(checkout);
  const now = {
    repository: identityOf(repository.commonDir),
    mark: markOf(repository),
    project: repository.path,
    place: relative(repository.path, checkout.path),
    entry: identityOf(checkout.gitDir),
  };
  const rows = rowsOf(store, repository);
  for (const { id } of rows.filter((row) => row.repository !== now.repository || row.mark !== now.mark))
    store.run('UPDATE checkouts SET repository = ?, mark = ? WHERE id = ?', now.repository, now.mark, id);
  const atSamePath = (): CheckoutRow | undefined => {
    const live = listCheckouts(repository);
    return rows.findLast((row) => presentPath(row, repository, live) === checkout.path);
  };
  const row = rows.find(({ entry }) => entry === now.entry) ?? atSamePath();
  if (!row) return { ...now, id: store.insert('checkouts', now), latest: null };
  if (row.project !== now.project || row.place !== now.place || row.entry !== now.entry) {
    const sql = 'UPDATE checkouts SET project = ?, place = ?, entry = ? WHERE id = ?';
    store.run(sql, now.project, now.place, now.entry, row.id);
  }
  return { ...row, ...now };
}

/** A checkout that has save points. */
export interface SavedCheckout {
  path: string;
  rows: CheckoutRow[];
  /** Undefined if it has been removed. */
  checkout: Checkout | undefined;
  /** Undefined if that has been removed too. */
  repository: Repository | undefined;
}

/** Gathers rows by their checkouts. With no repository, they are taken to be where they last were. */
export function groupRows(rows: CheckoutRow[], repository: Repository | undefined): SavedCheckout[] {
  const live = repository ? listCheckouts(repository) : [];
  const groups = new Map<string, SavedCheckout>();
  for (const row of rows) {
    const path = repository ? presentPath(row, repository, live) : resolve(row.project, row.place);
    const found = checkoutAt(path);
    const checkout = found?.commonDir === repository?.commonDir ? found : undefined;
    groups.set(path, { path, checkout, repository, rows: [...(groups.get(path)?.rows ?? []), row] });
  }
  return [...groups.values()];
}
