// One SQLite file holds every session, and the user's credentials. Only the tables below are ever read.
import { basename, join, resolve } from 'node:path';
import { namedFolder, type Root } from '../../../store/root.ts';
import { exists, namesIn, realPath } from '../../../system/files.ts';
import { Refusal } from '../../../system/refusal.ts';
import { connect, type Database, inTransaction, query } from '../../../system/sqlite.ts';

const USUAL_DATABASE = 'opencode.db';

/** The columns that rootbound depends on. Any others of these tables are carried as they are. */
const KNOWN_COLUMNS = {
  project: 'id worktree vcs sandboxes time_created time_updated',
  session: 'id project_id parent_id directory path title revert permission time_updated time_archived',
  message: 'id session_id time_created data',
  part: 'id message_id session_id time_created data',
  todo: 'session_id position',
};

export const dataFolder = ({ env }: Root): string =>
  join(namedFolder(env.XDG_DATA_HOME || '~/.local/share', env), 'opencode');

/** The database that the client would use. It may not exist. */
export const mainDatabase = (root: Root): string =>
  realPath(resolve(dataFolder(root), root.env.OPENCODE_DB || USUAL_DATABASE));

/** That one comes first. Builds from other channels each have their own. */
export function opencodeDatabases(root: Root): string[] {
  const folder = dataFolder(root);
  const channels = namesIn(folder).filter(
    (name) => !root.env.OPENCODE_DB && /^opencode-[\w.-]+\.db$/.test(name),
  );
  return [...new Set([mainDatabase(root), ...channels.map((name) => realPath(join(folder, name)))])].filter(
    exists,
  );
}

/** The variables under which the client opens this database. */
export const variablesFor = (file: string): Record<string, string> =>
  basename(file) === USUAL_DATABASE ? {} : { OPENCODE_DB: file };

export const columnsOf = (database: Database, table: string): string[] =>
  query(database, 'SELECT give(name) FROM pragma_table_info(given(0))', table).map(([name]) => String(name));

function refuseUnknownSchema(database: Database): void {
  for (const [table, known] of Object.entries(KNOWN_COLUMNS)) {
    const columns = columnsOf(database, table);
    const missing = known.split(' ').find((column) => !columns.includes(column));
    if (missing !== undefined)
      throw new Refusal(
        `rootbound does not know this OpenCode database's schema, which lacks ${table}.${missing}`,
      );
  }
}

function withDatabase<T>(file: string, readOnly: boolean, use: (database: Database) => T): T {
  const database = connect(file, { readOnly });
  try {
    refuseUnknownSchema(database);
    return use(database);
  } finally {
    database.close();
  }
}

/** Sees one state of the database. A read-only connection would leave a new -wal file, and any other fold in an old one. */
export const readDatabase = <T>(file: string, read: (database: Database) => T): T =>
  withDatabase(file, exists(`${file}-wal`), (database) => {
    database.exec('BEGIN');
    return read(database);
  });

/** Makes all of a change or none. A database that has gone is not made again. */
export function changeDatabase(file: string, change: (database: Database) => void): void {
  if (!exists(file)) return;
  withDatabase(file, false, (database) => {
    database.exec('PRAGMA synchronous = FULL');
    inTransaction(database, () => change(database));
  });
}
