// A session travels as its own rows, and never as the database.
import { writeFileSync } from 'node:fs';
import type { Root } from '../../../store/root.ts';
import { withFile } from '../../../system/durable.ts';
import { Refusal } from '../../../system/refusal.ts';
import type { ArrivingSession, FromBundle, PackedFile, PlaceOrder } from '../../contract/relocation.ts';
import type { Session } from '../../contract/sessions.ts';
import { asJsonLines } from '../../shared/transcripts/session-files.ts';
import { rowsInFile } from './added-rows.ts';
import { readDatabase } from './database.ts';
import { isTurn, readRows, type Row } from './rows.ts';
import { addOutputs, packOutputs } from './saved-outputs.ts';
import { rulesFor } from './transplant.ts';
import { withoutOpenAnswer } from './unfinished.ts';

const ROWS = 'rows.jsonl';
const ROWS_AT_ONCE = 64;

export const idsOf = (rows: Row[]): string[] => rows.filter(isTurn).map(({ values }) => String(values.id));

const withoutSecrets = ({ table, values }: Row): Row =>
  table === 'session'
    ? {
        table,
        values: {
          ...values,
          share_url: null,
          permission: rulesFor(values.permission, { shifts: [], trusted: false }),
        },
      }
    : { table, values };

export function arrivingRows({ id, files }: ArrivingSession): Row[] {
  const rows = files.filter(({ name }) => name === ROWS).flatMap(({ path }) => rowsInFile(path));
  const messages = new Set(rows.filter(({ table }) => table === 'message').map(({ values }) => values.id));
  const [session, ...others] = rows.filter(({ table }) => table === 'session');
  const hasStray = rows.some(
    ({ table, values }) => table === 'part' && !messages.has(values.message_id ?? null),
  );
  if (
    session?.values.id !== id ||
    others.length > 0 ||
    hasStray ||
    new Set(idsOf(rows)).size < idsOf(rows).length
  )
    throw new Refusal(`The bundle's rows for the opencode session ${id} are not those of one session.`);
  return rows;
}

/** In pieces, since a session can be larger than any string. */
function* linesOf(rows: Row[]): Generator<Buffer> {
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE)
    yield Buffer.from(asJsonLines(rows.slice(at, at + ROWS_AT_ONCE)));
}

export function packRows(root: Root, { id, transcript }: Session): PackedFile[] {
  const rows = withoutOpenAnswer(readDatabase(transcript, (database) => readRows(database, id)));
  return [{ name: ROWS, chunks: () => linesOf(rows.map(withoutSecrets)) }, ...packOutputs(root, rows)];
}

/** Plans the saved outputs of these rows, and gives a kept file with the rows. */
export function keepRows(order: PlaceOrder, placement: FromBundle, rows: Row[]): string {
  const path = placement.keptFile();
  withFile(path, 'wx', (descriptor) => {
    for (const lines of linesOf(addOutputs(order, placement.session.files, rows)))
      writeFileSync(descriptor, lines);
  });
  return path;
}
