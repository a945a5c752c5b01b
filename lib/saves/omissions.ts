// What could not be saved. The user is told of each once, and `status` lists them.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Root } from '../store/root.ts';
import { makePrivateFolder, writeAtomic } from '../system/durable.ts';
import { namesIn } from '../system/files.ts';
import { unlessMissing } from '../system/refusal.ts';
import type { CheckoutRow } from './checkouts.ts';
import { digestOf } from './files.ts';
import type { Omission } from './making/select.ts';
import { savesFolder } from './marks.ts';
import { shownPath } from './names.ts';
import type { Store } from './store.ts';

export const describeOmission = ({ path, reason }: Omission): string =>
  path === '' ? reason : `${shownPath(path)}: ${reason}`;

export const omissionsOf = (store: Store, checkout: number): Omission[] =>
  store.all('SELECT path, reason FROM omissions WHERE checkout = ? ORDER BY path', checkout);

/** Replaces a checkout's omissions, within a change. A folder's stays, since only the call that deletes it finds it. */
export function recordOmissions(store: Store, row: CheckoutRow, omissions: Omission[]): void {
  const now = new Map(omissions.map(({ path, reason }) => [path, reason]));
  for (const { path, reason } of omissionsOf(store, row.id)) {
    if (now.get(path) === reason) now.delete(path);
    else if (!now.has(path) && !path.endsWith('/'))
      store.run('DELETE FROM omissions WHERE checkout = ? AND path = ?', row.id, path);
  }
  // Each new worktree has the same node_modules.
  const isTold = `EXISTS (SELECT 1 FROM omissions JOIN checkouts ON id = checkout
    WHERE repository = ? AND path = ? AND path LIKE '%/' AND told)`;
  const sql = `INSERT INTO omissions VALUES (?, ?, ?, ?, ${isTold}) ON CONFLICT DO UPDATE SET reason = excluded.reason`;
  for (const [path, reason] of now) store.run(sql, row.id, path, reason, Date.now(), row.repository, path);
}

/** Those of which the user has not been told, if `mayTell` agrees that they are told now. Call it within a change. */
export function takeUntold(store: Store, checkout: number, mayTell: () => boolean): Omission[] {
  const untold = store.all<Omission>(
    'SELECT path, reason FROM omissions WHERE checkout = ? AND NOT told',
    checkout,
  );
  if (untold.length === 0 || !mayTell()) return [];
  store.run('UPDATE omissions SET told = 1 WHERE checkout = ?', checkout);
  return untold;
}

/** A file beside the store that is about one checkout. */
export const checkoutMark = (root: Root, kind: 'failed' | 'background', top: string): string =>
  join(savesFolder(root), `${kind}-${digestOf(Buffer.from(top)).slice(0, 16)}`);

const TOLD = '\ntold';

const readFailure = (file: string): string | undefined => unlessMissing(() => readFileSync(file, 'utf8'));

/** A full disk mostly still takes an empty file. False if the user has been told already. */
function markDiskFull(file: string): boolean {
  try {
    if (readFailure(file) === '') return false;
    writeFileSync(file, '', { mode: 0o600 });
  } catch {
    // The user is told again the next time.
  }
  return true;
}

/** The store may be what has failed, so a failure is kept beside it. Gives whether the user is to be told now. */
export function noteFailure(root: Root, top: string, message: string, mayTell: boolean): boolean {
  const file = checkoutMark(root, 'failed', top);
  try {
    if (readFailure(file) === message + TOLD) return false;
    makePrivateFolder(savesFolder(root));
    writeAtomic(file, mayTell ? message + TOLD : message);
    return mayTell;
  } catch {
    return mayTell && markDiskFull(file);
  }
}

export const clearFailure = (root: Root, top: string): void =>
  rmSync(checkoutMark(root, 'failed', top), { force: true });

/** Why the last save of each of these checkouts failed, or of any. */
export function failuresIn(root: Root, tops?: string[]): string[] {
  const all = namesIn(savesFolder(root)).filter((name) => name.startsWith('failed-'));
  const files =
    tops?.map((top) => checkoutMark(root, 'failed', top)) ?? all.map((name) => join(savesFolder(root), name));
  return files
    .flatMap((file) => readFailure(file)?.replace(TOLD, '') ?? [])
    .map(
      (message) =>
        message || `The last save point could not be made: the disk of ${savesFolder(root)} was full.`,
    );
}
