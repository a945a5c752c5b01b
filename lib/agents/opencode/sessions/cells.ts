import * as v from 'valibot';
import { type Database, query } from '../../../system/sqlite.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { changeDatabase } from './database.ts';

const value = v.nullable(v.union([v.string(), v.number()]));

const cellSchema = v.object({
  table: v.picklist(['project', 'session', 'part']),
  id: v.string(),
  column: v.picklist([
    'worktree',
    'project_id',
    'directory',
    'path',
    'permission',
    'revert',
    'time_updated',
    'data',
  ]),
  before: value,
  after: value,
});

export type CellChange = v.InferOutput<typeof cellSchema>;

/** A value that the client has changed in the meantime stands. So does a project's id, if the client has given up the old one. */
function swap(database: Database, { table, id, column }: CellChange, from: unknown, to: unknown): void {
  const isValid = column === 'project_id' ? `AND given(2) ->> '$' IN (SELECT id FROM project)` : '';
  const sql = `UPDATE ${table} SET ${column} = given(2) ->> '$' WHERE id = given(0) AND ${column} IS given(1) ->> '$' ${isValid}`;
  query(database, sql, id, JSON.stringify(from), JSON.stringify(to));
}

/** Changes single values of rows, in one transaction. The journal holds those values and nothing else. */
export const cellChanges = defineWrite(
  'opencode-cells',
  v.object({ file: absolutePath, cells: v.array(cellSchema) }),
  {
    summary: ({ file, cells }) =>
      cells
        .filter(({ column }) => column === 'directory' || column === 'worktree')
        .map(({ table, id, after }) => `point the ${table} ${id} at ${after}, in ${file}`),
    paths: ({ file }) => [file],
    sharesPhase: true,
    apply: ({ file, cells }) =>
      changeDatabase(file, (database) => {
        for (const cell of cells) swap(database, cell, cell.before, cell.after);
      }),
    undo: ({ file, cells }) =>
      changeDatabase(file, (database) => {
        for (const cell of cells) swap(database, cell, cell.after, cell.before);
      }),
  },
);
