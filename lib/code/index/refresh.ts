import type { Stats } from 'node:fs';
import type { Database } from '../../system/sqlite.ts';
import { blobId, readContent } from '../content.ts';
import { listFiles } from '../listing.ts';
import { hasStamp, newStamps, setStamp, statsOf } from '../stamps.ts';
import type { Tree } from '../tree.ts';
import { objectFormat, readCheckedOut } from './checked-out.ts';
import { discardIndex, isDamage, openIndex, write } from './database.ts';
import { NO_TEXT, placesIn, readManifest, saveManifest, UNINDEXED } from './manifest.ts';
import { noteIndexedProject } from './projects.ts';

/** How many files a refresh had to read, and how many blobs were new to the index. */
interface RefreshCost {
  read: number;
  indexed: number;
}

interface NewBlob {
  index: number;
  oid: string;
  size: number;
  text: string;
}

/** Each batch is one commit, so a killed refresh keeps its work and another one never waits long. */
const BATCH_BYTES = 4 * 2 ** 20;

async function refreshWith(database: Database, tree: Tree): Promise<RefreshCost> {
  const { checkout } = tree;
  const [{ files }, checkedOut, algorithm] = await Promise.all([
    listFiles(tree),
    checkout && readCheckedOut(tree.root, checkout),
    checkout && objectFormat(tree.root, checkout),
  ]);
  const before = readManifest(database, tree.key);
  const places = placesIn(before, files);
  const stamps = newStamps(files.length);
  const blobs = new Int32Array(files.length);
  const cost = { read: 0, indexed: 0 };

  const select = database.prepare('SELECT id FROM blobs WHERE oid = ? AND size = ?');
  const insertBlob = database.prepare('INSERT INTO blobs (oid, size) VALUES (?, ?)');
  const insertText = database.prepare('INSERT INTO trigrams (rowid, text) VALUES (?, ?)');
  const find = (oid: string, size: number): number | undefined =>
    (select.get(oid, size) as { id: number } | undefined)?.id;

  function insert({ oid, size, text }: NewBlob): number {
    const id = Number(insertBlob.run(oid, size).lastInsertRowid);
    insertText.run(id, text);
    cost.indexed++;
    return id;
  }

  let batch: NewBlob[] = [];
  let batchBytes = 0;
  function commitBatch(): void {
    for (const blob of batch) blobs[blob.index] = find(blob.oid, blob.size) ?? insert(blob);
    [batch, batchBytes] = [[], 0];
  }

  function known(file: string, place: number, stats: Stats): number | undefined {
    if (before && hasStamp(before.stamps, place, stats) && before.blobs[place] !== UNINDEXED) {
      return before.blobs[place];
    }
    const oid = checkedOut?.(file, stats);
    return oid === undefined ? undefined : find(oid, stats.size);
  }

  function read(file: string, index: number): number {
    cost.read++;
    const content = readContent(`${tree.path}/${file}`);
    if (content.kind !== 'text') return content.kind === 'none' ? NO_TEXT : UNINDEXED;
    const [oid, size] = [blobId(content.bytes, algorithm), content.bytes.length];
    const id = find(oid, size);
    if (id !== undefined) return id;
    batch.push({ index, oid, size, text: content.utf8.toString() });
    batchBytes += size;
    return UNINDEXED;
  }

  for (const [index, file] of files.entries()) {
    const now = Date.now();
    const stats = statsOf(`${tree.path}/${file}`);
    setStamp(stamps, index, stats, now);
    blobs[index] = (stats && known(file, places[index] ?? -1, stats)) ?? read(file, index);
    if (batchBytes > BATCH_BYTES) write(database, commitBatch);
  }
  write(database, () => {
    commitBatch();
    saveManifest(database, tree.key, { files, stamps, blobs });
  });
  return cost;
}

async function refreshOnce(tree: Tree): Promise<RefreshCost> {
  const database = openIndex(tree.indexFile);
  try {
    return await refreshWith(database, tree);
  } finally {
    database.close();
  }
}

/** Brings the index up to date with one tree, and rebuilds a damaged one. Any number may run at once. */
export async function refreshIndex(tree: Tree): Promise<RefreshCost> {
  try {
    noteIndexedProject(tree);
  } catch {
    // The note only helps `prune`. A repository's index needs nothing from the root, which may be read-only.
  }
  try {
    return await refreshOnce(tree);
  } catch (error) {
    if (!isDamage(error)) throw error;
    discardIndex(tree.indexFile);
    return refreshOnce(tree);
  }
}
