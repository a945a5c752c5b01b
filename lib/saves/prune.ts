// Keeps the store within its age and size. All of it runs within a change.
import { join, resolve } from 'node:path';
import { type Config, readConfig } from '../store/config.ts';
import { isFolder } from '../system/files.ts';
import { allRows, type CheckoutRow, repositoryAt } from './checkouts.ts';
import { stampOf, statsOf } from './files.ts';
import type { Store, Version } from './store.ts';

type Bounds = Pick<Config['saves'], 'keep' | 'maxSize'>;

/** The versions that a save point `p` is the last to hold. */
const LAST_HELD = `FROM versions v WHERE v.checkout = p.checkout AND v.until > p.id AND v.first <= p.id
  AND v.until <= coalesce((SELECT min(id) FROM points WHERE checkout = p.checkout AND id > p.id), v.until)`;

/** What a save point may be the last to hold: 0 for what led to later work, 1 for what was overwritten, 2 for a loss. */
const CHEAPEST_FIRST = `SELECT id, CASE
    WHEN dropped IS NOT NULL OR id = (SELECT latest FROM checkouts WHERE id = p.checkout) THEN 2
    ELSE (SELECT coalesce(max(CASE fate WHEN 'lost' THEN 2 WHEN 'overwritten' THEN 1 END), 0) ${LAST_HELD})
  END AS worth FROM points p WHERE checkout IN (SELECT value FROM json_each(?)) AND id != ? ORDER BY worth, id`;

const IS_HELD = `EXISTS (SELECT 1 FROM points p WHERE p.checkout = versions.checkout AND p.id >= versions.first
  AND p.id < coalesce(versions.until, 1e18))`;

function sweep(store: Store): void {
  // Versions with no end belong to the latest save point, and end with it.
  store.run(`UPDATE versions SET until = (SELECT latest FROM checkouts WHERE id = checkout), fate = 'settled'
    WHERE until IS NULL AND checkout IN (SELECT id FROM checkouts WHERE latest NOT IN (SELECT id FROM points))`);
  store.run(`DELETE FROM versions WHERE NOT ${IS_HELD}`);
  store.run(`DELETE FROM contents WHERE rowid IN (SELECT rowid FROM contents
    WHERE digest NOT IN (SELECT content FROM versions WHERE content IS NOT NULL))`);
  store.run('DELETE FROM checkouts WHERE id NOT IN (SELECT checkout FROM points)');
  store.run('DELETE FROM omissions WHERE checkout NOT IN (SELECT id FROM checkouts)');
}

/** Drops the save points of some checkouts that are older than `keepMs`. Gives their number. */
function dropOld(store: Store, checkouts: number[], keepMs: number, keptPoint = 0): number {
  const sql =
    'DELETE FROM points WHERE checkout IN (SELECT value FROM json_each(?)) AND seen < ? AND id != ?';
  const count = store.run(sql, JSON.stringify(checkouts), Date.now() - keepMs, keptPoint);
  if (count > 0) sweep(store);
  return count;
}

const bytesInUse = (store: Store): number =>
  (store.number('PRAGMA page_count') - store.number('PRAGMA freelist_count')) *
  store.number('PRAGMA page_size');

/** The size of what some checkouts have saved, with each content once. */
export const bytesOf = (store: Store, checkouts: number[]): number =>
  store.number(
    `SELECT sum(size) FROM (SELECT DISTINCT content, size FROM versions WHERE checkout IN (SELECT value FROM json_each(?)))`,
    JSON.stringify(checkouts),
  );

/** Whether a checkout seems still to have all the files of its latest save point. */
function isIntact(store: Store, { id, project, place }: CheckoutRow): boolean {
  const top = resolve(project, place);
  const sql =
    'SELECT * FROM versions WHERE checkout = ? AND until IS NULL AND content IS NOT NULL AND NOT staged';
  const isThere = ({ path, stamp, size, threat }: Version): boolean => {
    const stats = statsOf(join(top, path));
    return !threat && stats !== undefined && (stamp ? stampOf(stats) === stamp : stats.size === size);
  };
  try {
    return isFolder(top) && store.all<Version>(sql, id).every(isThere);
  } catch {
    return false;
  }
}

/** Drops save points until those of `checkouts`, or else the whole store, fit into `maxBytes`. Gives their number. */
function dropExcess(store: Store, checkouts: number[] | undefined, maxBytes: number, keptPoint = 0): number {
  const size = (): number => (checkouts ? bytesOf(store, checkouts) : bytesInUse(store));
  if (bytesInUse(store) <= maxBytes) return 0;
  const among = checkouts ?? store.all<{ id: number }>('SELECT id FROM checkouts').map(({ id }) => id);
  const order = store.all<{ id: number; worth: number }>(CHEAPEST_FIRST, JSON.stringify(among), keptPoint);
  // A sweep reads every row, so among thousands of save points it is made for several at once.
  const batch = Math.ceil(order.length / 50);
  function drop(points: { id: number }[]): number {
    let count = 0;
    for (let at = 0; at < points.length && size() > maxBytes; at += batch) {
      for (const { id } of points.slice(at, at + batch))
        count += store.run('DELETE FROM points WHERE id = ?', id);
      sweep(store);
    }
    return count;
  }
  const count = drop(order.filter(({ worth }) => worth < 2));
  if (size() <= maxBytes) return count;
  const intact = new Set(allRows(store).flatMap((row) => (isIntact(store, row) ? row.latest : [])));
  const rest = order.filter(({ worth }) => worth === 2);
  return (
    count + drop(rest.filter(({ id }) => intact.has(id))) + drop(rest.filter(({ id }) => !intact.has(id)))
  );
}

/** A project's own settings apply to its save points. Those of the root bound the whole store. */
function pruneProject(
  store: Store,
  repository: string,
  { keep, maxSize }: Bounds,
  keptPoint?: number,
): number {
  const ids = store
    .all<{ id: number }>('SELECT id FROM checkouts WHERE repository = ?', repository)
    .map(({ id }) => id);
  return dropOld(store, ids, keep, keptPoint) + dropExcess(store, ids, maxSize, keptPoint);
}

/** Gives the number of save points that went. `keepMs` replaces every setting of an age. */
export function pruneStore(store: Store, keepMs?: number, keptPoint?: number): number {
  const projects = new Map(allRows(store).map((row) => [row.repository, row]));
  let count = 0;
  for (const row of projects.values()) {
    const settings = readConfig(store.root, repositoryAt(row)?.path).saves;
    count += pruneProject(store, row.repository, { ...settings, keep: keepMs ?? settings.keep }, keptPoint);
  }
  return count + dropExcess(store, undefined, readConfig(store.root).saves.maxSize, keptPoint);
}

/** This is what bounds the store with no cron. The save point that was just made is kept. */
export function pruneAfterSave(store: Store, row: CheckoutRow, settings: Bounds, keptPoint: number): void {
  pruneProject(store, row.repository, settings, keptPoint);
  const { keep, maxSize } = readConfig(store.root).saves;
  // Other projects' settings are read only if something of theirs may be due.
  const hasOld = store.number('SELECT min(seen) FROM points') < Date.now() - keep;
  if (hasOld || bytesInUse(store) > maxSize) pruneStore(store, undefined, keptPoint);
}
