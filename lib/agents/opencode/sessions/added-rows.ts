import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import * as v from 'valibot';
import { parseLine } from '../../../formats/json.ts';
import { exists } from '../../../system/files.ts';
import type { Database } from '../../../system/sqlite.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { wholeLinesIn } from '../../shared/transcripts/turns.ts';
import { changeDatabase, readDatabase } from './database.ts';
import {
  deleteSession,
  deleteTurns,
  insertRows,
  isRow,
  isTurn,
  readSessionRow,
  type Row,
  turnIds,
} from './rows.ts';

/** `rows` is a kept file. `before` and `after` are the session's states, and it had none before if it is new. */
const schema = v.object({
  file: absolutePath,
  id: v.string(),
  rows: absolutePath,
  before: v.optional(v.string()),
  after: v.string(),
});

/** A digest of which turns a session has. */
export const stateOf = (ids: string[]): string =>
  createHash('sha256').update(ids.toSorted().join()).digest('hex');

const stateIn = (database: Database, id: string): string | undefined =>
  readSessionRow(database, id) && stateOf(turnIds(database, id));

export const rowsInFile = (path: string): Row[] =>
  Array.from(wholeLinesIn(path, statSync(path).size), (line): unknown => parseLine(line.toString())).filter(
    isRow,
  );

/** Adds a session from a bundle, or its new turns. */
export const addedRows = defineWrite('opencode-rows', schema, {
  summary: ({ file, id, before }) =>
    `add ${before === undefined ? '' : 'the new turns of '}the session ${id} to ${file}`,
  paths: ({ file }) => [file],
  sharesPhase: true,
  apply: ({ file, id, rows, before, after }, { note }) =>
    changeDatabase(file, (database) => {
      const state = stateIn(database, id);
      if (state === after) return;
      if (state === before) insertRows(database, rowsInFile(rows));
      else
        note(
          `Left as it is: the opencode session ${id}, which has changed meanwhile. Import the bundle again.`,
        );
    }),
  undo: ({ file, id, rows, before, after }) =>
    changeDatabase(file, (database) => {
      if (stateIn(database, id) !== after) return;
      if (before === undefined) deleteSession(database, id);
      else
        deleteTurns(
          database,
          rowsInFile(rows)
            .filter(isTurn)
            .map(({ values }) => String(values.id)),
        );
    }),
  laterWork({ file, id, before, after }) {
    const state = exists(file) ? readDatabase(file, (database) => stateIn(database, id)) : undefined;
    return [undefined, before, after].includes(state) ? undefined : `the session ${id} of ${file}`;
  },
});
