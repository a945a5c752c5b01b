// Codex's index of its threads. Rollouts are the truth, but `resume` goes by these rows first.
import { basename, join } from 'node:path';
import * as v from 'valibot';
import type { Root } from '../../../store/root.ts';
import { exists, namesIn, realPath } from '../../../system/files.ts';
import { describeError } from '../../../system/refusal.ts';
import { connect, inTransaction, query } from '../../../system/sqlite.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { afterTransfer } from '../../shared/transcripts/session-files.ts';
import { databaseFolder, listRollouts } from './store.ts';

const KNOWN_DATABASE = 'state_5.sqlite';
const COLUMNS = ['rollout_path', 'cwd', 'sandbox_policy'] as const;

const threadRow = v.object({
  id: v.string(),
  rollout_path: v.string(),
  cwd: v.string(),
  sandbox_policy: v.string(),
});

export type ThreadRow = v.InferOutput<typeof threadRow>;

export interface Threads {
  file: string;
  rows: ThreadRow[];
  /** Databases that are not recognised, each with the reason. */
  unknown: string[];
}

export function readThreads(root: Root): Threads {
  const folder = databaseFolder(root);
  const file = join(folder, KNOWN_DATABASE);
  const unknown = namesIn(folder)
    .filter((name) => /^state(_\d+)?\.sqlite$/.test(name) && name !== KNOWN_DATABASE)
    .map((name) => `${join(folder, name)}: only ${KNOWN_DATABASE} is known`);
  if (!exists(file)) return { file, rows: [], unknown };
  try {
    // A read-only connection would leave a new -wal file behind, and any other would fold in an old one.
    const database = connect(file, { readOnly: exists(`${file}-wal`) });
    try {
      const rows = query(database, 'SELECT give(id, rollout_path, cwd, sandbox_policy) FROM threads').map(
        ([id, rollout_path, cwd, sandbox_policy]) =>
          v.parse(threadRow, { id, rollout_path, cwd, sandbox_policy }),
      );
      return { file, rows, unknown };
    } finally {
      database.close();
    }
  } catch (error) {
    return { file, rows: [], unknown: [...unknown, `${file}: ${describeError(error)}`] };
  }
}

function change(file: string, work: (database: ReturnType<typeof connect>) => void): void {
  if (!exists(file)) return;
  const database = connect(file);
  try {
    database.exec('PRAGMA synchronous = FULL');
    inTransaction(database, () => work(database));
  } finally {
    database.close();
  }
}

const rowChange = v.object({ before: threadRow, after: threadRow });

/** A value that Codex has changed in the meantime stands. */
const update = (file: string, rows: v.InferOutput<typeof rowChange>[]): void =>
  change(file, (database) => {
    for (const { before, after } of rows) {
      for (const column of COLUMNS.filter((name) => before[name] !== after[name])) {
        const sql = `UPDATE threads SET ${column} = given(0) WHERE id = given(1) AND ${column} = given(2)`;
        query(database, sql, after[column], before.id, before[column]);
      }
    }
  });

const updateSchema = v.union([
  v.object({ file: absolutePath, rows: v.array(rowChange) }),
  // Earlier releases had a write for each row.
  v.pipe(
    v.object({ file: absolutePath, ...rowChange.entries }),
    v.transform(({ file, ...row }) => ({ file, rows: [row] })),
  ),
]);

export const threadUpdate = defineWrite('codex-thread', updateSchema, {
  summary: ({ file, rows }) => rows.map(({ before }) => `update thread ${before.id} in ${file}`),
  paths: ({ file }) => [file],
  sharesPhase: true,
  apply: ({ file, rows }) => update(file, rows),
  undo: ({ file, rows }) =>
    update(
      file,
      rows.map(({ before, after }) => ({ before: after, after: before })),
    ),
});

/** Points the rows of a store that was moved or copied at its own rollouts. */
export function repointRollouts({ root, draft, shifts }: CarryOrder): void {
  const { file, rows, unknown } = readThreads(root);
  for (const database of unknown) draft.note(`Left alone: ${database}.`);
  const rollouts = new Map(
    rows.length > 0 ? listRollouts(root).map(({ transcript }) => [basename(transcript), transcript]) : [],
  );
  const stale = rows.flatMap((before) => {
    const found = rollouts.get(basename(before.rollout_path));
    const own = found === undefined ? before.rollout_path : afterTransfer(draft, shifts, found);
    const isStale = own !== before.rollout_path && realPath(own) !== realPath(before.rollout_path);
    return isStale ? [{ before, after: { ...before, rollout_path: own } }] : [];
  });
  if (stale.length > 0) draft.add(threadUpdate({ file, rows: stale }));
}

/** A row for a thread's copy. Its other columns are those of the `original` row. */
export const threadCopy = defineWrite(
  'codex-thread-copy',
  v.object({ file: absolutePath, original: v.string(), row: threadRow }),
  {
    summary: ({ file, row }) => `add thread ${row.id} to ${file}`,
    paths: ({ file }) => [file],
    sharesPhase: true,
    apply: ({ file, original, row }) =>
      change(file, (database) => {
        const own = Object.keys(row);
        const values = query(database, "SELECT give(name) FROM pragma_table_info('threads') ORDER BY cid")
          .map(([name]) => String(name))
          .map((name) =>
            own.includes(name) ? `given(${own.indexOf(name)})` : `"${name.replaceAll('"', '""')}"`,
          );
        const sql = `INSERT OR IGNORE INTO threads SELECT ${values.join(', ')} FROM threads WHERE id = given(${own.length})`;
        query(database, sql, ...Object.values(row), original);
      }),
    undo: ({ file, row }) =>
      change(file, (database) => void query(database, 'DELETE FROM threads WHERE id = given(0)', row.id)),
  },
);
