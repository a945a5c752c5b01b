// A session travels as its own rows, and never as the database.
import { fsyncSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { withFile } from '../../../system/durable.ts';
import { exists } from '../../../system/files.ts';
import { describeError, Refusal } from '../../../system/refusal.ts';
import { asJsonLines } from '../../shared/transcripts/travel-files.ts';
import type { ArrivingSession, Destination, ImportOrder, Travel } from '../../contract/travel.ts';
import { addedRows, rowsInFile, stateOf } from './added-rows.ts';
import { cellChanges } from './cells.ts';
import { mainDatabase, opencodeDatabases, readDatabase } from './database.ts';
import { forkId, turnKey } from './ids.ts';
import { newDatabase, opencodeOnPath } from './new-database.ts';
import { OUTSIDE_GIT, type Place, Places } from './place.ts';
import { isTurn, readRows, readSessionRow, type Row, turnIds } from './rows.ts';
import { addOutputs, packOutputs } from './saved-outputs.ts';
import { rulesFor, type Target, transplant } from './transplant.ts';
import { withoutOpenAnswer, withoutUnfinishedAnswers } from './unfinished.ts';

const ROWS = 'rows.jsonl';
const ROWS_AT_ONCE = 64;

const idsOf = (rows: Row[]): string[] => rows.filter(isTurn).map(({ values }) => String(values.id));

const turnsIn = (rows: Row[]): string[] => idsOf(withoutUnfinishedAnswers(rows)).map(turnKey);

const databaseFor = ({ root }: ImportOrder): string => opencodeDatabases(root)[0] ?? mainDatabase(root);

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

function arrivingRows({ id, files }: ArrivingSession): Row[] {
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

function targetFor(
  order: ImportOrder,
  session: ArrivingSession,
  rows: Row[],
  destination: Destination,
  place: Place,
): Target {
  const named = rows.flatMap(
    ({ values }) => String(values.data ?? values.parent_id).match(/\bses_\w+/g) ?? [],
  );
  const relatives = Object.fromEntries(named.map((id) => [id, order.idHere(id)]));
  return {
    id: destination.id,
    place,
    relatives,
    shifts: destination.shifts,
    trusted: false,
    updatedMs: Math.round(session.modifiedMs),
  };
}

/** In pieces, since a session can be larger than any string. */
function* linesOf(rows: Row[]): Generator<Buffer> {
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE)
    yield Buffer.from(asJsonLines(rows.slice(at, at + ROWS_AT_ONCE)));
}

/** Plans the saved outputs of these rows, and gives a kept file with the rows. */
function keep(order: ImportOrder, { files }: ArrivingSession, rows: Row[]): string {
  const path = order.keptFile();
  withFile(path, 'wx', (descriptor) => {
    for (const lines of linesOf(addOutputs(order, files, rows))) writeFileSync(descriptor, lines);
    fsyncSync(descriptor);
  });
  return path;
}

const placesOf = new WeakMap<ImportOrder, Places>();

function openPlaces(order: ImportOrder): Places {
  const [{ root, draft }, file] = [order, databaseFor(order)];
  if (exists(file)) return readDatabase(file, (database) => new Places(root, draft, file, database));
  draft.ensureFolder(dirname(file));
  draft.add(newDatabase({ file }));
  return new Places(root, draft, file, undefined);
}

/** A worktree may be yet to be made, so the project is told by the main checkout. */
function placeFor(order: ImportOrder, { cwd, worktree }: Destination): Place {
  const places = placesOf.get(order) ?? openPlaces(order);
  placesOf.set(order, places);
  return places.ensure(
    cwd,
    places.projectOf(worktree === undefined ? cwd : order.project) ?? OUTSIDE_GIT,
    worktree,
  );
}

export const travel: Travel = {
  obstacle(root) {
    const [file] = opencodeDatabases(root);
    if (file === undefined)
      return opencodeOnPath(root)
        ? undefined
        : 'OpenCode has never run here, and is not on PATH. Install it, and import again.';
    try {
      return readDatabase(file, () => undefined);
    } catch (error) {
      return `${file} is left alone: ${describeError(error)}.`;
    }
  },
  pack(root, { id, transcript }) {
    const rows = withoutOpenAnswer(readDatabase(transcript, (database) => readRows(database, id)));
    return [{ name: ROWS, chunks: () => linesOf(rows.map(withoutSecrets)) }, ...packOutputs(root, rows)];
  },
  turnsHere: (_, { id, transcript }) =>
    turnsIn(readDatabase(transcript, (database) => readRows(database, id))),
  turnsArriving: (session) => turnsIn(arrivingRows(session)),
  isIdTaken: (order, id) =>
    exists(databaseFor(order)) &&
    readDatabase(databaseFor(order), (database) => readSessionRow(database, id) !== undefined),
  forkId,
  add(order, session, destination) {
    const [file, arriving] = [databaseFor(order), arrivingRows(session)];
    const rows = transplant(
      arriving,
      targetFor(order, session, arriving, destination, placeFor(order, destination)),
    );
    order.draft.add(
      addedRows({ file, id: destination.id, rows: keep(order, session, rows), after: stateOf(idsOf(rows)) }),
    );
    return file;
  },
  extend(order, session, destination, { id, transcript: file }) {
    const [own = {}, present] = readDatabase(
      file,
      (database) => [readSessionRow(database, id), turnIds(database, id)] as const,
    );
    const arriving = arrivingRows(session);
    const place = { project_id: String(own.project_id), directory: destination.cwd, path: String(own.path) };
    const target = targetFor(order, session, arriving, destination, place);
    const [all, known] = [transplant(arriving, target, present), new Set<unknown>(present)];
    const rows = all.filter((row) => isTurn(row) && !known.has(row.values.id));
    const [before, after] = [stateOf(present), stateOf([...present, ...idsOf(rows)])];
    // Messages that were taken back here would take the new ones with them at the next prompt.
    const wanted = {
      revert: all.find(({ table }) => table === 'session')?.values.revert ?? null,
      time_updated: Math.max(target.updatedMs, Number(own.time_updated)),
    };
    const cells = (['revert', 'time_updated'] as const).map(
      (column) =>
        ({ table: 'session', id, column, before: own[column] ?? null, after: wanted[column] }) as const,
    );
    order.draft.add(
      addedRows({ file, id, rows: keep(order, session, rows), before, after }),
      cellChanges({ file, cells }),
    );
    return file;
  },
};
