import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type * as Sqlite from '@photostructure/sqlite';
import { makePrivateFolder } from './durable.ts';
import { packageFolder } from './package.ts';
import { pause } from './process.ts';
import { Refusal } from './refusal.ts';
import { shellCommand } from './text.ts';

/** `close()` lets go of the file only once every prepared statement has been collected, or at exit. */
export type Database = Sqlite.DatabaseSyncInstance;

/** This machine's binary, by its path in the package. The binding's loader tells the C libraries apart in this way. */
export function sqliteBinary(): string {
  const libc = process.platform === 'linux' && existsSync('/etc/alpine-release') ? 'musl' : 'glibc';
  return `dist/sqlite/prebuilds/${process.platform}-${process.arch}/@photostructure+sqlite.${libc}.node`;
}

/** In the copy that `init` keeps: `{ folder, spec }`, which say where the whole package was. */
export const ORIGIN_FILE = 'origin.json';

/** Why a kept copy cannot run here, if that is so. It has only the binaries of the machines that ran `init`. */
export function missingBinary(copy: string): Refusal | undefined {
  if (existsSync(join(copy, sqliteBinary())) || !existsSync(join(copy, ORIGIN_FILE))) return undefined;
  const { folder, spec } = JSON.parse(readFileSync(join(copy, ORIGIN_FILE), 'utf8')) as {
    folder: string;
    spec?: string;
  };
  const isThere = existsSync(join(folder, sqliteBinary()));
  const program = isThere
    ? [process.execPath, join(folder, 'bin', 'rootbound')]
    : ['npx', '--yes', spec ?? 'PACKAGE'];
  return new Refusal(
    `The copy of rootbound in ${copy} was installed on another platform, and has no SQLite for ${process.platform}-${process.arch}. ` +
      `Run init from the package on this machine.${isThere || spec ? '' : ' PACKAGE is its git URL or tarball.'}`,
    shellCommand([...program, 'init', '--root', join(copy, '..', '..', '..')]),
  );
}

export function sqlite(): typeof Sqlite {
  try {
    return createRequire(import.meta.url)(join(packageFolder, 'dist/sqlite/lib/index.cjs')) as typeof Sqlite;
  } catch (error) {
    throw missingBinary(packageFolder) ?? error;
  }
}

export const isCorrupt = (error: unknown): boolean =>
  error instanceof Error &&
  /file is not a database|database disk image is malformed|malformed database schema/.test(error.message);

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
