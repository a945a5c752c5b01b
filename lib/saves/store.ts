// The store of save points: one SQLite file for the whole root. docs/reference/formats.md describes its tables.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { refuseNewerVersion } from '../formats/json.ts';
import type { Root } from '../store/root.ts';
import { Refusal } from '../system/refusal.ts';
import { connectPrivate, type Database, inTransaction } from '../system/sqlite.ts';
import { digestOf } from './files.ts';
import { savesFolder } from './marks.ts';
import type { FileKind } from './scan.ts';

/** `after` is after a command. */
export type Moment = 'prompt' | 'turn-end' | 'command' | 'tool' | 'after' | 'restore';

export interface Dropped {
  kind: 'stash' | 'branch';
  name: string;
  commit: string;
}

export interface Point {
  id: number;
  checkout: number;
  time: number;
  /** When the checkout was last found in this state, to within an hour. Its age counts from then. */
  seen: number;
  moment: Moment;
  /** The command, or the tool's name. */
  detail: string | null;
  agent: string | null;
  session: string | null;
  head: string | null;
  branch: string | null;
  /** `Dropped[]` as JSON. */
  dropped: string | null;
}

/** What a call is about to do to a file. A `write` may turn out to be a mere edit. */
export type Threat = 'write' | 'discard';

/**
 * Why a version is not in the next save point: it was `edited` into another, `overwritten` by other content, `lost`,
 * or `settled` by a commit or by being left out.
 */
export type Fate = 'edited' | 'overwritten' | 'lost' | 'settled';

/** One state of one file. It is in each save point of its checkout from `first` on, and before `until`. */
export interface Version {
  id: number;
  checkout: number;
  path: string;
  /** 1 for what the index held, where the file held something else. */
  staged: number;
  kind: FileKind;
  mode: number;
  /** None for a tracked file that was deleted. */
  content: string | null;
  size: number;
  /** Git's id for the content. */
  blob: string | null;
  /** The file's blob in the commit. */
  base: string | null;
  first: number;
  until: number | null;
  stamp: string | null;
  /** The session that made it, if that was one session alone. */
  maker: string | null;
  threat: Threat | null;
  fate: Fate | null;
}

const VERSION = 1;

const SCHEMA = `
CREATE TABLE checkouts (id INTEGER PRIMARY KEY, repository TEXT NOT NULL, mark TEXT, project TEXT NOT NULL,
  place TEXT NOT NULL, entry TEXT NOT NULL, latest INTEGER);
CREATE TABLE points (id INTEGER PRIMARY KEY AUTOINCREMENT, checkout INTEGER NOT NULL, time INTEGER NOT NULL,
  seen INTEGER NOT NULL, moment TEXT NOT NULL, detail TEXT, agent TEXT, session TEXT, head TEXT, branch TEXT, dropped TEXT);
CREATE INDEX points_of_checkout ON points (checkout);
CREATE TABLE versions (id INTEGER PRIMARY KEY, checkout INTEGER NOT NULL, path TEXT NOT NULL, staged INTEGER NOT NULL,
  kind TEXT NOT NULL, mode INTEGER NOT NULL, content TEXT, size INTEGER NOT NULL, blob TEXT, base TEXT,
  first INTEGER NOT NULL, until INTEGER, stamp TEXT, maker TEXT, threat TEXT, fate TEXT);
CREATE INDEX versions_of_checkout ON versions (checkout, until);
CREATE TABLE contents (digest TEXT PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE omissions (checkout INTEGER NOT NULL, path TEXT NOT NULL, reason TEXT NOT NULL, time INTEGER NOT NULL,
  told INTEGER NOT NULL, PRIMARY KEY (checkout, path));
PRAGMA user_version = ${VERSION}`;

type Value = string | number | null | Uint8Array;

export const storeFile = (root: Root): string => join(savesFolder(root), 'saves.sqlite3');

export const storeSize = (root: Root): number =>
  statSync(storeFile(root), { throwIfNoEntry: false })?.size ?? 0;

export class Store {
  readonly root: Root;
  readonly #database: Database;
  readonly #statements = new Map<string, ReturnType<Database['prepare']>>();

  constructor(root: Root, database: Database) {
    this.root = root;
    this.#database = database;
  }

  #prepared(sql: string): ReturnType<Database['prepare']> {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  /** The first column of the first row. */
  number(sql: string, ...values: Value[]): number {
    return Number(Object.values(this.all<object>(sql, ...values)[0] ?? {})[0] ?? 0);
  }

  /** Gives the number of rows that it changed. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.#prepared(sql).run(...values).changes);
  }

  /** Gives the new row's id. */
  insert(table: string, row: Record<string, Value>): number {
    const names = Object.keys(row);
    const sql = `INSERT INTO ${table} (${names.join()}) VALUES (${names.map(() => '?').join()})`;
    return Number(this.#prepared(sql).run(...Object.values(row)).lastInsertRowid);
  }

  /** All of `work` reaches the disk or none of it, with a handful of flushes. */
  change<T>(work: () => T): T {
    return inTransaction(this.#database, work);
  }

  /** Makes the changes and takes them back. */
  rehearse<T>(work: () => T): T {
    this.#database.exec('BEGIN IMMEDIATE');
    try {
      return work();
    } finally {
      if (this.#database.isTransaction) this.#database.exec('ROLLBACK');
    }
  }

  has(digest: string): boolean {
    return this.number('SELECT count(*) FROM contents WHERE digest = ?', digest) > 0;
  }

  add(digest: string, bytes: Buffer): void {
    // The binding takes an empty buffer for NULL.
    if (!this.has(digest)) this.run("INSERT INTO contents VALUES (?, coalesce(?, x''))", digest, bytes);
  }

  read({ content, path }: Pick<Version, 'content' | 'path'>): Buffer {
    const [row] = this.all<{ bytes: Uint8Array | null }>(
      'SELECT bytes FROM contents WHERE digest = ?',
      content,
    );
    const bytes = Buffer.from(row?.bytes ?? []);
    if (digestOf(bytes) === content) return bytes;
    throw new Refusal(`The saved content of ${path} ${row ? 'is damaged' : 'has just been pruned'}.`);
  }

  close(): void {
    this.#database.close();
  }
}

/** Opens the store, and makes it if need be. `waitMs` is how long another session's save is waited for. */
export function openStore(root: Root, waitMs = 20_000): Store {
  const database = connectPrivate(storeFile(root), waitMs);
  const store = new Store(root, database);
  try {
    // With a rollback journal, unlike a write-ahead log, it can be read on a disk that is full.
    database.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
    const version = (): number => store.number('PRAGMA user_version');
    if (version() === 0) {
      database.exec('PRAGMA auto_vacuum = FULL');
      store.change(() => version() === 0 && database.exec(SCHEMA));
    }
    refuseNewerVersion(version(), VERSION, storeFile(root));
    return store;
  } catch (error) {
    store.close();
    throw error;
  }
}

/** Each may hold the only copy of some work. One that cannot be counted, in a damaged store, is taken to be there. */
export function countSavePoints(root: Root): number {
  if (!existsSync(storeFile(root))) return 0;
  let store;
  try {
    store = openStore(root);
    return store.number(`SELECT count(*) FROM points p WHERE dropped IS NOT NULL OR EXISTS (SELECT 1 FROM versions
      WHERE checkout = p.checkout AND content IS NOT NULL AND first <= p.id AND coalesce(until, 1e18) > p.id)`);
  } catch {
    return 1;
  } finally {
    store?.close();
  }
}

/** Undefined if nothing was ever saved. */
export async function withStore<T>(
  root: Root,
  work: (store: Store) => T | Promise<T>,
): Promise<T | undefined> {
  if (!existsSync(storeFile(root))) return undefined;
  const store = openStore(root);
  try {
    return await work(store);
  } finally {
    store.close();
  }
}
