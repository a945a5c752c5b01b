import * as v from 'valibot';
import { exists } from '../../../system/files.ts';
import type { Database } from '../../../system/sqlite.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { changeDatabase, readDatabase } from './database.ts';
import { turnKey } from './ids.ts';
import { deleteSession, insertRows, readRows, readSessionRow, turnIds } from './rows.ts';
import { targetSchema, transplant } from './transplant.ts';

const schema = v.object({ file: absolutePath, from: v.string(), target: targetSchema });

/** Whether the copy is as it was made, and the original still has each of its turns. */
function isSafeToDelete(database: Database, { from, target }: v.InferOutput<typeof schema>): boolean {
  const copy = readSessionRow(database, target.id);
  if (!copy) return true;
  const original = new Set(turnIds(database, from).map(turnKey));
  return (
    copy.time_updated === target.updatedMs &&
    turnIds(database, target.id).every((id) => original.has(turnKey(id)))
  );
}

/** Copies a session within its database. The journal names it, and holds none of its messages. */
export const sessionCopy = defineWrite('opencode-copy', schema, {
  summary: ({ file, from, target }) => `copy the session ${from} -> ${target.id}, in ${file}`,
  paths: ({ file }) => [file],
  sharesPhase: true,
  apply: ({ file, from, target }, { note }) =>
    changeDatabase(file, (database) => {
      if (readSessionRow(database, target.id)) return;
      const rows = readRows(database, from);
      if (rows.length === 0) note(`Not copied: the opencode session ${from}, which has gone.`);
      insertRows(database, transplant(rows, target));
    }),
  undo: (data, { note }) =>
    changeDatabase(data.file, (database) => {
      if (isSafeToDelete(database, data)) deleteSession(database, data.target.id);
      else
        note(
          `Left in place: the opencode session ${data.target.id}, which has turns that ${data.from} has not.`,
        );
    }),
  laterWork: (data) =>
    !exists(data.file) || readDatabase(data.file, (database) => isSafeToDelete(database, data))
      ? undefined
      : `the session ${data.target.id} of ${data.file}`,
});
