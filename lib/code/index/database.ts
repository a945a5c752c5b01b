import { rmSync } from 'node:fs';
import { refuseNewerVersion } from '../../formats/json.ts';
import { type Database, inTransaction, isBusy, openDatabase, query } from '../../system/sqlite.ts';

const VERSION = 1;
const WRITE_WAIT_MS = 120_000;

// The index holds no text, only which blobs have which three characters in a row. It keeps their case, which
// rules out far more files for a camelCase name.
// AUTOINCREMENT keeps the id of a pruned blob from ever meaning another one.
const SCHEMA = `
  CREATE TABLE blobs (id INTEGER PRIMARY KEY AUTOINCREMENT, oid TEXT NOT NULL UNIQUE, size INTEGER NOT NULL);
  CREATE VIRTUAL TABLE trigrams USING fts5(
    text, tokenize='trigram case_sensitive 1', content='', contentless_delete=1, detail=none
  );
  CREATE TABLE manifests (
    checkout TEXT PRIMARY KEY, digest TEXT NOT NULL, files BLOB NOT NULL, stamps BLOB NOT NULL, blobs BLOB NOT NULL
  );
  PRAGMA user_version = ${VERSION};`;

/** Whether the index has its tables yet. One from a later release is refused. */
export function hasSchema(database: Database, file: string): boolean {
  const [[version] = []] = query(database, 'SELECT give(user_version) FROM pragma_user_version');
  refuseNewerVersion(version, VERSION, file);
  return version === VERSION;
}

/** SQLite's own wait looks too seldom to find the gaps between another refresh's batches. */
export function write<T>(database: Database, work: () => T): T {
  database.exec('PRAGMA busy_timeout = 3');
  try {
    for (const deadline = Date.now() + WRITE_WAIT_MS; ;) {
      try {
        return inTransaction(database, work);
      } catch (error) {
        if (!isBusy(error) || Date.now() > deadline) throw error;
      }
    }
  } finally {
    database.exec('PRAGMA busy_timeout = 10000');
  }
}

/** Opens the index for writing, and makes it if there is none. */
export function openIndex(file: string): Database {
  const database = openDatabase(file);
  try {
    // A cache may lose its last commits in a power cut.
    database.exec('PRAGMA synchronous = NORMAL; PRAGMA fullfsync = OFF');
    if (!hasSchema(database, file)) write(database, () => hasSchema(database, file) || database.exec(SCHEMA));
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

export const isDamage = (error: unknown): boolean =>
  error instanceof Error &&
  /malformed|not a database|corrupt|no such (table|column)|already exists|vtable constructor|file format/.test(
    error.message,
  );

export function discardIndex(file: string): void {
  for (const suffix of ['-wal', '-shm', '']) rmSync(file + suffix, { force: true });
}
