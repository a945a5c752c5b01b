import { existsSync } from 'node:fs';
import { listCheckouts, type Project } from '../../checkout/project.ts';
import type { Root } from '../../store/root.ts';
import { connect, type Database } from '../../system/sqlite.ts';
import { blobId, readContent } from '../content.ts';
import { hasStamp, statsOf } from '../stamps.ts';
import { indexFileOf, type Tree, treeAt } from '../tree.ts';
import { discardIndex, hasSchema, isDamage, write } from './database.ts';
import { readManifest, saveManifest } from './manifest.ts';

interface IndexPruning {
  checkouts: number;
  blobs: number;
  damaged: number;
}

const NOTHING: IndexPruning = { checkouts: 0, blobs: 0, damaged: 0 };
/** Compacting rewrites the whole file, so it waits until this share of the blobs has gone at once. */
const COMPACT_SHARE = 0.1;

function holdsBlob(file: string, oid: string): boolean {
  const content = readContent(file);
  return content.kind === 'text' && blobId(content.bytes, oid.length > 40 ? 'sha256' : 'sha1') === oid;
}

/** It starts no git process, which cron may not have on its PATH. */
function unusedBlobs(database: Database, trees: Tree[]): { unused: number[]; total: number } {
  const rows = database.prepare('SELECT id, oid FROM blobs').all() as { id: number; oid: string }[];
  const unused = new Map(rows.map(({ id, oid }) => [id, oid]));
  for (const { path, key } of trees) {
    const manifest = readManifest(database, key);
    for (const [index, id] of manifest?.blobs.entries() ?? []) {
      const [oid, file] = [unused.get(id), `${path}/${manifest?.files[index]}`];
      if (!manifest || oid === undefined) continue;
      if (hasStamp(manifest.stamps, index, statsOf(file)) || holdsBlob(file, oid)) unused.delete(id);
    }
  }
  return { unused: [...unused.keys()], total: rows.length };
}

const manifestKeys = (database: Database): string[] =>
  (database.prepare('SELECT checkout FROM manifests').all() as { checkout: string }[]).map(
    ({ checkout }) => checkout,
  );

function drop(database: Database, keys: string[], blobs: number[]): void {
  for (const [table, column, values] of [
    ['manifests', 'checkout', keys],
    ['trigrams', 'rowid', blobs],
    ['blobs', 'id', blobs],
  ] as const) {
    const statement = database.prepare(`DELETE FROM ${table} WHERE ${column} = ?`);
    for (const value of values) statement.run(value);
  }
  // Saving a manifest again makes it forget the blobs that have gone.
  for (const key of manifestKeys(database)) {
    const manifest = readManifest(database, key);
    if (manifest) saveManifest(database, key, manifest);
  }
}

function pruneOpenIndex(database: Database, trees: Tree[], dryRun: boolean): IndexPruning {
  const { quick_check: verdict } = database.prepare('PRAGMA quick_check(1)').get() as { quick_check: string };
  if (verdict !== 'ok') throw new Error(`The index is corrupt: ${verdict}`);
  const gone = manifestKeys(database).filter((key) => !trees.some((tree) => tree.key === key));
  const { unused, total } = unusedBlobs(database, trees);
  if (!dryRun && gone.length + unused.length > 0) {
    write(database, () => drop(database, gone, unused));
    if (unused.length > total * COMPACT_SHARE)
      database.exec("INSERT INTO trigrams (trigrams) VALUES ('optimize'); VACUUM");
  }
  return { checkouts: gone.length, blobs: unused.length, damaged: 0 };
}

/** Drops what no checkout of a project uses, and the whole index if it is damaged. */
export function pruneIndex(root: Root, project: Project, dryRun: boolean): IndexPruning {
  const file = indexFileOf(root, project);
  if (!existsSync(file)) return NOTHING;
  const tops = project.kind === 'folder' ? [project] : listCheckouts(project);
  const trees = tops.map(({ path }) => treeAt(root, path));
  let database;
  try {
    database = connect(file);
    return hasSchema(database, file) ? pruneOpenIndex(database, trees, dryRun) : NOTHING;
  } catch (error) {
    if (!isDamage(error)) throw error;
    if (!dryRun) discardIndex(file);
    return { ...NOTHING, damaged: 1 };
  } finally {
    database?.close();
  }
}
