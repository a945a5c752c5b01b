// A rollout is never rewritten: forks and Codex's history database hold byte offsets into it.
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  type Line,
  linesBackward,
  type OpenFile,
  pickFrom,
  readFirstLine,
  withOpenFile,
} from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { type Shift, shiftedCwd, shiftedJson, shiftOf } from '../../../paths/shift.ts';
import { realPath } from '../../../system/files.ts';
import { appendLines } from '../../../writes/append.ts';
import { rehead } from '../../../writes/rehead.ts';
import { derivedId } from '../../shared/transcripts/derived-id.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import type { CarriedSession, CarryOrder } from '../../contract/sessions.ts';
import { lastSettings, payloadOf } from './rollout.ts';
import { listRollouts, rolloutAt, UUID } from './store.ts';
import { readThreads, threadCopy, type ThreadRow, threadUpdate } from './threads.ts';
import { carryTrust } from './trust.ts';

type Thread = CarryOrder['sessions'][number];

/** For a thread from a subfolder of a removed worktree, that subfolder too becomes the main checkout. */
function shiftsFor(shifts: Shift[], cwd: string): Shift[] {
  const own = shiftOf(shifts, cwd);
  return own?.removed ? [{ ...own, from: cwd }, ...shifts] : shifts;
}

/** Copies of the lines that set a thread's folder and sandbox, with every path shifted and the count continued. */
function settingsToAppend(file: OpenFile, shifts: Shift[], id: string): Line[] {
  const last = pickFrom(linesBackward(file, '"ordinal"'), ({ ordinal }) =>
    typeof ordinal === 'number' ? ordinal : undefined,
  );
  const settings = lastSettings(file);
  // A thread that has had no turn yet has only its first line to say where it runs.
  const cwdOnly = {
    type: 'turn_context',
    payload: { cwd: payloadOf(parseLine(readFirstLine(file) ?? '')).cwd },
  };
  return (settings.length > 0 ? settings : [cwdOnly]).map((line, index) => ({
    ...line,
    ...(last !== undefined && { ordinal: last + 1 + index }),
    payload: {
      ...shiftedJson(shifts, payloadOf(line)),
      ...('thread_id' in payloadOf(line) && { thread_id: id }),
    },
  }));
}

const rolloutIdOf = ({ id, transcript }: Thread): string => rolloutAt(transcript)?.rolloutId ?? id;

/** The id of a thread's or a rollout's copy. */
const copiedId = ({ shifts }: CarryOrder, { cwd }: Thread, id: string): string =>
  derivedId(id, shiftedCwd(shifts, cwd));

/** The first line of a rollout's copy. It takes its history from the copy of its base, if there is one. */
function cloneHeader(
  order: CarryOrder,
  thread: Thread,
): { id: string; before: string; after: string; growth: number } {
  const before = withOpenFile(thread.transcript, readFirstLine) ?? '';
  const meta = parseLine(before);
  const id = copiedId(order, thread, thread.id);
  const payload: Line = { ...shiftedJson(shiftsFor(order.shifts, thread.cwd), payloadOf(meta)), id };
  if (payload.session_id === thread.id) payload.session_id = id;
  const base = recordField(payload.history_base);
  const parent = order.sessions.find(
    (other) => rolloutIdOf(other) === base.thread_id && shiftOf(order.shifts, other.cwd),
  );
  if (parent && typeof base.end_byte_offset === 'number') {
    const copied = cloneHeader(
      { ...order, sessions: order.sessions.filter((other) => other !== thread) },
      parent,
    );
    payload.history_base = {
      ...base,
      thread_id: copiedId(order, parent, rolloutIdOf(parent)),
      end_byte_offset: base.end_byte_offset + copied.growth,
    };
    if (payload.forked_from_id === parent.id) payload.forked_from_id = copied.id;
  }
  const after = `${JSON.stringify({ ...meta, payload })}\n`;
  return { id, before, after, growth: Buffer.byteLength(after) - Buffer.byteLength(before) };
}

function carryThread(order: CarryOrder, thread: Thread): CarriedSession[] {
  const { draft } = order;
  const shift = shiftOf(order.shifts, thread.cwd);
  if (!shift) return [];
  const clone = shift.mode === 'move' ? undefined : cloneHeader(order, thread);
  const id = clone?.id ?? thread.id;
  const name = basename(thread.transcript).replace(new RegExp(UUID, 'g'), (each) =>
    clone ? copiedId(order, thread, each) : each,
  );
  const transcript = join(dirname(thread.transcript), name);
  if (clone && draft.isTaken(transcript)) return [];
  withOpenFile(thread.transcript, (file) => {
    if (clone)
      draft.add(
        rehead({
          from: thread.transcript,
          to: transcript,
          before: clone.before,
          after: clone.after,
        }),
      );
    draft.add(
      appendLines(
        file,
        transcript,
        settingsToAppend(file, shiftsFor(order.shifts, thread.cwd), id),
        clone?.growth,
      ),
    );
  });
  return [{ before: thread, id, transcript, cwd: shiftedCwd(order.shifts, thread.cwd) }];
}

function carriedRow(shifts: Shift[], row: ThreadRow, cwd: string): ThreadRow {
  const policy = parseLine(row.sandbox_policy);
  const shiftedPolicy = policy && JSON.stringify(shiftedJson(shiftsFor(shifts, row.cwd), policy));
  return { ...row, cwd, sandbox_policy: shiftedPolicy ?? row.sandbox_policy };
}

/** Points the rows of moved threads at their new folder, and those of a moved or copied store at its own rollouts. */
function updateRows({ root, shifts, draft }: CarryOrder, carried: CarriedSession[]): void {
  const { file, rows, unknown } = readThreads(root);
  for (const database of unknown) draft.note(`Left alone: ${database}.`);
  const ownRollouts = new Map(
    rows.length > 0 ? listRollouts(root).map(({ transcript }) => [basename(transcript), transcript]) : [],
  );
  const moved = new Map(carried.map((thread) => [thread.id, thread]));
  for (const before of rows) {
    const thread = moved.get(before.id);
    const after = thread ? carriedRow(shifts, before, thread.cwd) : { ...before };
    const own = ownRollouts.get(basename(before.rollout_path));
    if (own !== undefined && own !== before.rollout_path && realPath(own) !== realPath(before.rollout_path))
      after.rollout_path = own;
    if (!isDeepStrictEqual(before, after)) draft.add(threadUpdate({ file, before, after }));
  }
  // Codex makes a missing row from a thread's first rollout, which would bring back a prompt that was edited away.
  for (const { before, id, transcript, cwd } of carried) {
    if (id === before.id || rolloutAt(transcript)?.rolloutId === id) continue;
    const row = rows.find(({ rollout_path }) => basename(rollout_path) === basename(before.transcript));
    if (row)
      draft.add(
        threadCopy({
          file,
          original: row.id,
          row: { ...carriedRow(shifts, row, cwd), id, rollout_path: transcript },
        }),
      );
  }
}

export function carryCodex(order: CarryOrder): CarriedSession[] {
  const carried = order.sessions.flatMap((thread) => carryThread(order, thread));
  updateRows(order, carried);
  carryTrust(order);
  return carried;
}
