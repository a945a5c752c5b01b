// A move changes where a session's row says that it runs. A copy is a new session, or it would run in the original.
import { resolve } from 'node:path';
import { type Shift, shifted, shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import { isFolder } from '../../../system/files.ts';
import { type Database, query } from '../../../system/sqlite.ts';
import type { CarriedSession, CarryOrder } from '../../contract/sessions.ts';
import { type CellChange, cellChanges } from './cells.ts';
import { readDatabase } from './database.ts';
import { copyId } from './ids.ts';
import { type Place, Places } from './place.ts';
import { readSessionRow, unknownTables, type Values } from './rows.ts';
import { sessionCopy } from './session-copy.ts';
import { moveSnapshots, repointSnapshots } from './snapshots.ts';
import { patchedFiles, rulesFor } from './transplant.ts';

interface DatabaseCarry extends CarryOrder {
  file: string;
  database: Database;
  places: Places;
}

/** A session that a shift takes along, and its folder afterwards. */
interface Taken {
  session: CarryOrder['sessions'][number];
  row: Values;
  shift: Shift;
  cwd: string;
}

const placeFor = ({ places }: DatabaseCarry, { row, cwd }: Taken): Place =>
  places.ensure(cwd, places.projectOf(cwd) ?? String(row.project_id));

/** Another repository may have come to the old path, and have sessions of its own. */
function isNewcomers({ draft, places }: DatabaseCarry, { session, row, shift, cwd }: Taken): boolean {
  if (shift.removed || !isFolder(session.cwd) || draft.sourceOf(cwd) !== cwd) return false;
  const isThere = places.topOf(session.cwd) !== '/' && places.projectOf(session.cwd) === row.project_id;
  return isThere && (places.projectOf(cwd) ?? row.project_id) !== row.project_id;
}

function patchChanges(work: DatabaseCarry, { session, row, shift, cwd }: Taken, place: Place): CellChange[] {
  const { database, shifts, places } = work;
  const oldTop = resolve(session.cwd, String(row.path ?? '').replace(/[^/]+/g, '..'));
  const isWhole =
    !shift.removed &&
    !work.onlySessions &&
    shifted(shifts, oldTop) === places.topOf(cwd) &&
    oldTop !== places.topOf(cwd);
  const canRestore =
    isWhole &&
    place.project_id === row.project_id &&
    moveSnapshots(work, place.project_id, oldTop, places.topOf(cwd));
  const sql = `SELECT give(id, data) FROM part WHERE session_id = given(0) AND instr(data, '"type":"patch"')`;
  return query(database, sql, session.id).flatMap(([id, data]): CellChange[] => {
    const patch = patchedFiles(String(data));
    const files = canRestore ? patch?.files.map((path) => shifted(shifts, path)) : [];
    const after = JSON.stringify({ ...patch?.part, files });
    return patch ? [{ table: 'part', id: String(id), column: 'data', before: String(data), after }] : [];
  });
}

function moveChanges(work: DatabaseCarry, taken: Taken): CellChange[] {
  const { session, row, shift } = taken;
  const place = placeFor(work, taken);
  const wanted = {
    ...place,
    permission: rulesFor(row.permission, { shifts: work.shifts, trusted: shift.trusted || !!shift.removed }),
  };
  const own = (['project_id', 'directory', 'path', 'permission'] as const).map((column): CellChange => ({
    table: 'session',
    id: session.id,
    column,
    before: row[column] ?? null,
    after: wanted[column],
  }));
  return [...own, ...patchChanges(work, taken, place)];
}

/** A project's `worktree` is the first checkout that the client saw. */
const projectChanges = ({ database, shifts }: DatabaseCarry): CellChange[] =>
  query(database, 'SELECT give(id, worktree) FROM project').flatMap(([id, worktree]): CellChange[] => {
    const before = String(worktree);
    const shift = shiftOf(shifts, before);
    return shift?.mode === 'move'
      ? [{ table: 'project', id: String(id), column: 'worktree', before, after: shiftedCwd(shifts, before) }]
      : [];
  });

function moveSessions(work: DatabaseCarry, all: Taken[]): CarriedSession[] {
  const { draft, file } = work;
  const taken = all.filter((each) => !isNewcomers(work, each));
  for (const { session } of all.filter((each) => !taken.includes(each)))
    draft.note(
      `Left in place: the opencode session ${session.id}, which belongs to the repository that is now at ${session.cwd}.`,
    );
  const projects = new Set(taken.map(({ row }) => row.project_id));
  const cells = [
    ...taken.flatMap((each) => moveChanges(work, each)),
    ...projectChanges(work).filter(({ id }) => projects.has(id) && !work.onlySessions),
  ].filter(({ before, after }) => before !== after);
  if (cells.length > 0) draft.add(cellChanges({ file, cells }));
  return taken.map(({ session, cwd }) => ({ before: session, id: session.id, transcript: file, cwd }));
}

/** An earlier copy to this path may have moved on since, with the id that it got. */
function idOfCopy({ database }: DatabaseCarry, { session, cwd }: Taken): string {
  let id = copyId(session.id, cwd);
  while ((readSessionRow(database, id)?.directory ?? cwd) !== cwd) id = copyId(id, cwd);
  return id;
}

function copySessions(work: DatabaseCarry, taken: Taken[]): CarriedSession[] {
  const { draft, database, file, shifts } = work;
  const copies = taken.map((each) => ({ ...each, id: idOfCopy(work, each) }));
  return copies.flatMap((copy) => {
    const { session, shift, cwd, id } = copy;
    if (readSessionRow(database, id)) return [];
    for (const table of unknownTables(database, session.id))
      draft.note(`Not copied: the rows of the table ${table} in ${file}, which rootbound does not know.`);
    const relatives = Object.fromEntries(
      copies
        .filter((other) => other.session.id === session.parent || other.session.parent === session.id)
        .map((other) => [other.session.id, other.id]),
    );
    const target = {
      id,
      place: placeFor(work, copy),
      relatives,
      shifts,
      trusted: shift.trusted,
      updatedMs: session.modifiedMs,
    };
    draft.add(sessionCopy({ file, from: session.id, target }));
    return [{ before: session, id, transcript: file, cwd }];
  });
}

export function carryOpencode(order: CarryOrder): CarriedSession[] {
  const { root, draft, shifts } = order;
  if (!order.onlySessions) repointSnapshots(order);
  const sessions = order.sessions.filter(({ cwd }) => shiftOf(shifts, cwd));
  return [...new Set(sessions.map(({ transcript }) => transcript))].flatMap((file) =>
    readDatabase(file, (database) => {
      const work = { ...order, file, database, places: new Places(root, draft, file, database) };
      const taken = sessions.flatMap((session): Taken[] => {
        const [row, shift] = [
          session.transcript === file && readSessionRow(database, session.id),
          shiftOf(shifts, session.cwd),
        ];
        return row && shift ? [{ session, row, shift, cwd: shiftedCwd(shifts, session.cwd) }] : [];
      });
      return [
        ...moveSessions(
          work,
          taken.filter(({ shift }) => shift.mode === 'move'),
        ),
        ...copySessions(
          work,
          taken.filter(({ shift }) => shift.mode !== 'move'),
        ),
      ];
    }),
  );
}
