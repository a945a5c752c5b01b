// A move changes where a session's row says that it runs. A copy is a new session, or it would run in the original.
import { dirname, resolve } from 'node:path';
import { shifted, shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import { exists, isFolder } from '../../../system/files.ts';
import { describeError } from '../../../system/refusal.ts';
import { type Database, query } from '../../../system/sqlite.ts';
import type {
  FromBundle,
  FromStore,
  Placed,
  Placement,
  PlaceOrder,
  RelocateOrder,
  Relocation,
} from '../../contract/relocation.ts';
import {
  leavesItsFiles,
  oncePerPlan,
  storedTranscript,
  workspaceShifts,
} from '../../shared/transcripts/session-files.ts';
import { addedRows, stateOf } from './added-rows.ts';
import { arrivingRows, idsOf, keepRows, packRows } from './bundled-rows.ts';
import { type CellChange, cellChanges } from './cells.ts';
import { mainDatabase, opencodeDatabases, readDatabase } from './database.ts';
import { copyId, forkId, turnKey } from './ids.ts';
import { newDatabase, opencodeOnPath } from './new-database.ts';
import { OUTSIDE_GIT, Places } from './place.ts';
import { isTurn, readRows, readSessionRow, turnIds, unknownTables, type Values } from './rows.ts';
import { sessionCopy } from './session-copy.ts';
import { moveSnapshots } from './snapshots.ts';
import { patchedFiles, rulesFor, type Target, transplant } from './transplant.ts';
import { withoutUnfinishedAnswers } from './unfinished.ts';

/** The sessions of one database. An import may be the first to need it. */
interface Work extends RelocateOrder {
  file: string;
  database: Database | undefined;
  places: Places;
}

const transcriptFor = ({ root }: PlaceOrder, placement: Placement): string =>
  storedTranscript(placement) ?? opencodeDatabases(root)[0] ?? mainDatabase(root);

const rowOf = ({ database }: Work, id: string): Values => (database && readSessionRow(database, id)) ?? {};

/** `named` are the other sessions that it may name. */
function targetFor(work: Work, placed: Placed, named: string[]): Target {
  const { kind, id, cwd, session } = placed;
  const { places } = work;
  const worktree = kind === 'import' ? placed.worktree : undefined;
  // A worktree may be yet to be made or mended.
  const project =
    places.projectOf(cwd) ??
    (kind === 'import' ? undefined : rowOf(work, session.id).project_id) ??
    OUTSIDE_GIT;
  const isTrusted = shiftOf(placed.shifts, session.cwd)?.trusted === true;
  return {
    id,
    place: places.ensure(
      cwd,
      String((worktree && placed.project && places.projectOf(placed.project)) ?? project),
      worktree,
    ),
    relatives: Object.fromEntries(named.map((other) => [other, work.idHere(other)])),
    shifts: workspaceShifts(placed),
    trusted: isTrusted || (kind !== 'import' && kind !== 'copy' && leavesItsFiles(placed)),
    updatedMs: Math.round(session.modifiedMs),
  };
}

/** The changes that give some columns of a session's row other values. */
const cellsOf = (row: Values, wanted: Partial<Record<CellChange['column'], Values[string]>>): CellChange[] =>
  Object.entries(wanted).map(([column, after]) => ({
    table: 'session',
    id: String(row.id),
    column: column as CellChange['column'],
    before: row[column] ?? null,
    after,
  }));

function move(work: Work, database: Database, placed: Placed): CellChange[] {
  const { session, cwd, shifts } = placed;
  const [row, target] = [rowOf(work, session.id), targetFor(work, placed, [])];
  const oldTop = resolve(session.cwd, String(row.path ?? '').replace(/[^/]+/g, '..'));
  const [top, project] = [work.places.topOf(cwd), target.place.project_id];
  const isWhole = !leavesItsFiles(placed) && shifted(shifts, oldTop) === top && oldTop !== top;
  const canRestore = isWhole && project === row.project_id && moveSnapshots(work, project, oldTop, top);
  const sql = `SELECT give(id, data) FROM part WHERE session_id = given(0) AND instr(data, '"type":"patch"')`;
  const patches = query(database, sql, session.id).flatMap(([id, data]): CellChange[] => {
    const patch = patchedFiles(String(data));
    const files = canRestore ? patch?.files.map((path) => shifted(shifts, path)) : [];
    const after = JSON.stringify({ ...patch?.part, files });
    return patch ? [{ table: 'part', id: String(id), column: 'data', before: String(data), after }] : [];
  });
  return [...cellsOf(row, { ...target.place, permission: rulesFor(row.permission, target) }), ...patches];
}

/** A project's `worktree` is the first checkout that the client saw. */
function moveProjects(work: Work, database: Database, moved: Placed[]): CellChange[] {
  const shiftsBy = new Map(moved.map(({ id, shifts }) => [rowOf(work, id).project_id, shifts]));
  return query(database, 'SELECT give(id, worktree) FROM project').flatMap(([id, worktree]): CellChange[] => {
    const [before, shifts] = [String(worktree), shiftsBy.get(String(id)) ?? []];
    return shiftOf(shifts, before)?.mode === 'move'
      ? [{ table: 'project', id: String(id), column: 'worktree', before, after: shiftedCwd(shifts, before) }]
      : [];
  });
}

function copy(work: Work, database: Database, placed: Placed, all: Placed[]): void {
  const [{ draft, file }, { id, parent }] = [work, placed.session];
  for (const table of unknownTables(database, id))
    draft.note(`Not copied: the rows of the table ${table} in ${file}, which rootbound does not know.`);
  const children = all.flatMap(({ session }) => (session.parent === id ? [session.id] : []));
  const target = targetFor(work, placed, [...children, ...(parent === undefined ? [] : [parent])]);
  draft.add(sessionCopy({ file, from: id, target }));
}

function addRows(work: Work, placed: Placed<FromBundle>): CellChange[] {
  const [{ draft, file, database }, { id, onto }, arriving] = [work, placed, arrivingRows(placed.session)];
  const named = arriving.flatMap(
    ({ values }) => String(values.data ?? values.parent_id).match(/\bses_\w+/g) ?? [],
  );
  const target = targetFor(work, placed, named);
  const present = onto && database ? turnIds(database, id) : [];
  const [all, known] = [transplant(arriving, target, present), new Set<unknown>(present)];
  const rows = onto ? all.filter((row) => isTurn(row) && !known.has(row.values.id)) : all;
  const [before, after] = [onto && stateOf(present), stateOf([...present, ...idsOf(rows)])];
  draft.add(addedRows({ file, id, rows: keepRows(work, placed, rows), before, after }));
  if (!onto) return [];
  const own = rowOf(work, id);
  // Messages that were taken back here would take the new ones with them at the next prompt.
  return cellsOf(own, {
    revert: all.find(({ table }) => table === 'session')?.values.revert ?? null,
    time_updated: Math.max(target.updatedMs, Number(own.time_updated)),
  });
}

function relocateIn(work: Work, placements: Placed[]): void {
  const { draft, file, database } = work;
  const cells = placements.flatMap((placed) => {
    if (placed.kind === 'import') return addRows(work, placed);
    if (database && placed.kind !== 'copy') return move(work, database, placed);
    if (database) copy(work, database, placed, placements);
    return [];
  });
  const moved = placements.filter(({ kind }) => kind === 'move');
  const changed = [...cells, ...(database ? moveProjects(work, database, moved) : [])].filter(
    ({ before, after }) => before !== after,
  );
  if (changed.length > 0) draft.add(cellChanges({ file, cells: changed }));
}

function relocate(order: RelocateOrder, placements: Placed[]): void {
  const { root, draft } = order;
  for (const file of new Set(placements.map(({ transcript }) => transcript))) {
    const own = placements.filter(({ transcript }) => transcript === file);
    const run = (database: Database | undefined): void =>
      relocateIn({ ...order, file, database, places: new Places(root, draft, file, database) }, own);
    if (exists(file)) readDatabase(file, run);
    else {
      draft.ensureFolder(dirname(file));
      draft.add(newDatabase({ file }));
      run(undefined);
    }
  }
}

/** Another repository may have come to the old path, and have sessions of its own. */
function reasonToStay({ root, draft }: PlaceOrder, placement: FromStore): string | undefined {
  const { session, cwd } = placement;
  if (leavesItsFiles(placement) || !isFolder(session.cwd) || draft.sourceOf(cwd) !== cwd) return undefined;
  const places = new Places(root, draft, session.transcript, undefined);
  const own = readDatabase(session.transcript, (database) =>
    readSessionRow(database, session.id),
  )?.project_id;
  const isThere = places.topOf(session.cwd) !== '/' && places.projectOf(session.cwd) === own;
  return isThere && (places.projectOf(cwd) ?? own) !== own
    ? `belongs to the repository that is now at ${session.cwd}`
    : undefined;
}

const idsIn = oncePerPlan(() => new Map<string, Set<unknown>>());

function isIdTaken(order: PlaceOrder, placement: Placement): boolean {
  const file = transcriptFor(order, placement);
  if (!exists(file)) return false;
  const ids =
    idsIn(order).get(file) ??
    new Set(readDatabase(file, (database) => query(database, 'SELECT give(id) FROM session')).flat());
  idsIn(order).set(file, ids);
  return ids.has(placement.id);
}

export const relocation: Relocation = {
  transcriptFor,
  isIdTaken,
  copyId,
  forkId,
  reasonToStay,
  relocate,
  pack: packRows,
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
  turns(_, session) {
    const rows =
      'files' in session
        ? arrivingRows(session)
        : readDatabase(session.transcript, (database) => readRows(database, session.id));
    return idsOf(withoutUnfinishedAnswers(rows)).map(turnKey);
  },
};
