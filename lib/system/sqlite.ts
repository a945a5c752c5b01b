import { closeSync, existsSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type * as Sqlite from '@photostructure/sqlite';
import { makePrivateFolder } from './durable.ts';
import { packageFolder } from './package.ts';
import { pause } from './process.ts';

/** `close()` lets go of the file only once every prepared statement has been collected, or at exit. */
export type Database = Sqlite.DatabaseSyncInstance;

export const sqlite = (): typeof Sqlite =>
  createRequire(import.meta.url)(join(packageFolder, 'dist/sqlite/lib/index.cjs')) as typeof Sqlite;

export const isBusy = (error: unknown): boolean =>
  error instanceof Error && /database is locked/.test(error.message);

/** Opens a database that is there already, whoever owns it, and changes none of its settings. */
export const connect = (file: string, options: { readOnly?: boolean; waitMs?: number } = {}): Database =>
  new (sqlite().DatabaseSync)(file, {
    readOnly: options.readOnly ?? false,
    timeout: options.waitMs ?? 10_000,
  });

/** Opens one of our own databases, made private if it is new. */
export function connectPrivate(file: string, waitMs?: number): Database {
  // Closing any descriptor of a file drops this process's locks on it, so an existing one is not touched.
  if (!existsSync(file)) {
    makePrivateFolder(dirname(file));
    closeSync(openSync(file, 'a', 0o600));
  }
  return connect(file, { waitMs });
}

/** Opens one of our own databases in WAL mode, with commits that survive a power cut. */
export function openDatabase(file: string, waitMs = 10_000): Database {
  const database = connectPrivate(file, waitMs);
  const deadline = Date.now() + waitMs;
  for (;;) {
    try {
      database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
      return database;
    } catch (error) {
      // Processes that race to switch a new file to WAL can fail despite the timeout.
      if (!isBusy(error) || Date.now() > deadline) {
        database.close();
        throw error;
      }
      pause(5 + Math.random() * 20);
    }
  }
}

/**
 * Runs SQL that reads its parameters from `given(0)`, `given(1)`… and hands each row to `give(...)`. The binding
 * cannot finalise a prepared statement, so use this wherever `close` has to let go of the file at once.
 * Each row costs a call out of SQLite: a long list comes about ten times faster as one `json_group_array`.
 */
export function query(database: Database, sql: string, ...parameters: string[]): unknown[][] {
  const rows: unknown[][] = [];
  database.function('given', (index: number) => parameters[index]);
  database.function('give', { varargs: true }, (...values: unknown[]) => {
    rows.push(values);
    return null;
  });
  database.exec(sql);
  return rows;
}

export function inTransaction<T>(database: Database, work: () => T): T {
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = work();
    database.exec('COMMIT');
    return result;
  } finally {
    if (database.isTransaction) database.exec('ROLLBACK');
  }
}
