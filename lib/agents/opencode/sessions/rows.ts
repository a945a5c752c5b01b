// A session as rows. Its share link, which is a secret, and its event log, from which nothing is resumed, are no part.
import { isRecord } from '../../../formats/json.ts';
import { type Database, query } from '../../../system/sqlite.ts';
import { columnsOf } from './database.ts';

/** Each after the one that it refers to. */
const TABLES = ['session', 'message', 'part', 'todo'] as const;

export type Values = Record<string, string | number | null>;

export type Row = { table: (typeof TABLES)[number]; values: Values };

export const isRow = (line: unknown): line is Row =>
  isRecord(line) &&
  TABLES.some((table) => table === line.table) &&
  isRecord(line.values) &&
  (line.table === 'todo' || typeof line.values.id === 'string') &&
  Object.values(line.values).every((value) => value === null || ['string', 'number'].includes(typeof value));

export const isTurn = ({ table }: Row): boolean => table === 'message' || table === 'part';

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export function readRows(database: Database, id: string, tables: readonly Row['table'][] = TABLES): Row[] {
  return tables.flatMap((table) => {
    const columns = columnsOf(database, table);
    const where = `${table === 'session' ? 'id' : 'session_id'} = given(0)`;
    const order = table === 'todo' ? 'position' : 'id';
    // `give` is called before the rows are sorted, unless they come sorted from a query of their own.
    const sql = `WITH sorted AS MATERIALIZED (SELECT * FROM ${table} WHERE ${where} ORDER BY ${order})
      SELECT give(${columns.map(quoted).join()}) FROM sorted`;
    return query(database, sql, id).map((row) => ({
      table,
      values: Object.fromEntries(columns.map((column, index) => [column, row[index]])) as Values,
    }));
  });
}

export const readSessionRow = (database: Database, id: string): Values | undefined =>
  readRows(database, id, ['session'])[0]?.values;

/** The ids of a session's messages and parts, in order. */
export const turnIds = (database: Database, id: string): string[] =>
  ['message', 'part'].flatMap((table) =>
    query(database, `SELECT give(id) FROM ${table} WHERE session_id = given(0)`, id)
      .map(([turn]) => String(turn))
      .sort(),
  );

/** Columns that this database lacks are left out. */
export function insertRows(database: Database, rows: Row[]): void {
  for (const table of TABLES) {
    const known = columnsOf(database, table);
    for (const { values } of rows.filter((row) => row.table === table)) {
      const columns = known.filter((column) => (values[column] ?? null) !== null);
      const places = columns.map((_, index) => `given(${index})`);
      const sql = `INSERT INTO ${table} (${columns.map(quoted).join()}) VALUES (${places.join()})`;
      query(database, sql, ...columns.map((column) => String(values[column])));
    }
  }
}

export function deleteTurns(database: Database, ids: string[]): void {
  for (const table of ['part', 'message'])
    query(
      database,
      `DELETE FROM ${table} WHERE id IN (SELECT value FROM json_each(given(0)))`,
      JSON.stringify(ids),
    );
}

/** The rows of the other tables go with it, by their foreign keys. The event log has none to a session. */
export function deleteSession(database: Database, id: string): void {
  query(database, 'DELETE FROM session WHERE id = given(0)', id);
  if (columnsOf(database, 'event_sequence').includes('aggregate_id'))
    query(database, 'DELETE FROM event_sequence WHERE aggregate_id = given(0)', id);
}

const LEFT_OUT = new Set<unknown>([...TABLES, 'session_share', 'session_context_epoch']);

/** The tables in which a session has rows that `readRows` does not give. */
export const unknownTables = (database: Database, id: string): string[] =>
  query(
    database,
    `SELECT give(t.name) FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'session_id'`,
  )
    .flatMap(([table]) => (LEFT_OUT.has(table) ? [] : [String(table)]))
    .filter(
      (table) =>
        query(database, `SELECT give(1) FROM ${quoted(table)} WHERE session_id = given(0) LIMIT 1`, id)
          .length > 0,
    );
