import { createHash } from 'node:crypto';
import { type Database, query } from '../../system/sqlite.ts';
import { clearStamp, type Stamps } from '../stamps.ts';

/** Which blob each of a checkout's files held, when it had a certain stamp. The lists run side by side. */
export interface Manifest {
  /** Sorted. */
  files: string[];
  stamps: Stamps;
  /** An id in the index, `NO_TEXT` or `UNINDEXED`. */
  blobs: Int32Array;
}

/** Binary, or no regular file. */
export const NO_TEXT = 0;
/** Every search has to try the file itself. */
export const UNINDEXED = -1;

type Columns = Record<keyof Manifest, Uint8Array>;

const digestOf = ({ files, stamps, blobs }: Columns): string =>
  createHash('sha1').update(files).update(stamps).update(blobs).digest('hex');

export const manifestDigest = (database: Database, key: string): unknown =>
  query(database, 'SELECT give(digest) FROM manifests WHERE checkout = given(0)', key)[0]?.[0];

export function readManifest(database: Database, key: string): Manifest | undefined {
  const sql = 'SELECT give(digest, files, stamps, blobs) FROM manifests WHERE checkout = given(0)';
  const [digest, ...values] = query(database, sql, key)[0] ?? [];
  if (digest === undefined) return undefined;
  const column = (index: number): Uint8Array =>
    values[index] instanceof Uint8Array ? values[index] : new Uint8Array();
  const row = { files: column(0), stamps: column(1), blobs: column(2) };
  if (digestOf(row) !== digest) throw new Error(`The manifest of ${key} is corrupt.`);
  return {
    files: Buffer.from(row.files).toString().split('\0').slice(0, -1),
    stamps: new Float64Array(new Uint8Array(row.stamps).buffer),
    blobs: new Int32Array(new Uint8Array(row.blobs).buffer),
  };
}

const blobIds = (database: Database): number[] =>
  JSON.parse(String(query(database, 'SELECT give(json_group_array(id)) FROM blobs')[0]?.[0])) as number[];

/** Call it in a transaction. A file whose blob `prune` has dropped loses its stamp, and so counts as changed. */
export function saveManifest(database: Database, key: string, manifest: Manifest): void {
  const present = new Set([NO_TEXT, UNINDEXED, ...blobIds(database)]);
  for (const [index, id] of manifest.blobs.entries())
    if (!present.has(id)) clearStamp(manifest.stamps, index);
  const columns: Columns = {
    files: Buffer.from([...manifest.files, ''].join('\0')),
    stamps: new Uint8Array(manifest.stamps.buffer),
    blobs: new Uint8Array(manifest.blobs.buffer),
  };
  const { files, stamps, blobs } = columns;
  // Empty bytes are bound as NULL.
  database
    .prepare("REPLACE INTO manifests VALUES (?, ?, ifnull(?, x''), ifnull(?, x''), ifnull(?, x''))")
    .run(key, digestOf(columns), files, stamps, blobs);
}

/** For each of a sorted list of files, its place in the manifest, or -1. */
export function placesIn(manifest: Manifest | undefined, files: string[]): Int32Array {
  const known = manifest?.files ?? [];
  let place = 0;
  return Int32Array.from(files, (file) => {
    while ((known[place] ?? file) < file) place++;
    return known[place] === file ? place : -1;
  });
}
