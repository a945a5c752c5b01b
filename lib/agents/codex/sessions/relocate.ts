// A rollout in the store is never rewritten: forks and Codex's history database hold byte offsets into it.
import { basename, dirname, join } from 'node:path';
import {
  type Line,
  linesBackward,
  type OpenFile,
  pickFrom,
  readFirstLine,
  withOpenFile,
} from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { shiftedJson } from '../../../paths/shift.ts';
import type { Root } from '../../../store/root.ts';
import { Refusal } from '../../../system/refusal.ts';
import { appendLines } from '../../../writes/append.ts';
import type {
  FromBundle,
  Placed,
  Placement,
  PlaceOrder,
  RelocateOrder,
  Relocation,
} from '../../contract/relocation.ts';
import { derivedId } from '../../shared/transcripts/derived-id.ts';
import { recordField, textField } from '../../shared/transcripts/fields.ts';
import { promptsInFile } from '../../shared/transcripts/prompt-lines.ts';
import {
  asJsonLines,
  bringTranscript,
  oncePerPlan,
  TRANSCRIPT,
  workspaceShifts,
} from '../../shared/transcripts/session-files.ts';
import {
  appendTurns,
  digestOf,
  transcriptsOf,
  type TurnKey,
  turnsIn,
} from '../../shared/transcripts/turns.ts';
import { joinedLines, partsOf, withOrdinal } from './history-base.ts';
import { isMeta, lastSettings, payloadOf } from './rollout.ts';
import { codexHome, listRollouts, rolloutAt, UUID } from './store.ts';
import { readThreads, threadCopy, type ThreadRow, threadUpdate } from './threads.ts';

const ANY_UUID = new RegExp(UUID, 'g');

const keyOf: TurnKey = (line) =>
  line.type === 'response_item' ? digestOf([line.timestamp, line.payload]) : undefined;

const turnsOf = (root: Root, transcript: string): string[] =>
  partsOf(root, transcript).flatMap((part) => turnsIn(part.transcript, keyOf, part.size));

const headerOf = (transcript: string): string => withOpenFile(transcript, readFirstLine) ?? '';

const lastOrdinal = (file: OpenFile): number | undefined =>
  pickFrom(linesBackward(file, '"ordinal"'), ({ ordinal }) =>
    typeof ordinal === 'number' ? ordinal : undefined,
  );

function transcriptFor({ root }: PlaceOrder, placement: Placement): string {
  const { session, id } = placement;
  if (placement.kind !== 'import') {
    const renamed = (each: string): string => (each === session.id ? id : derivedId(each, id));
    const name = basename(session.transcript);
    return join(dirname(session.transcript), id === session.id ? name : name.replace(ANY_UUID, renamed));
  }
  if (placement.onto) return placement.onto.transcript;
  const meta = parseLine(headerOf(session.transcript)) ?? {};
  if (!isMeta(meta))
    throw new Refusal(`The bundle's Codex thread ${session.id} does not start with session_meta.`);
  const startedMs = Date.parse(textField(payloadOf(meta).timestamp) ?? '') || session.modifiedMs;
  const started = new Date(startedMs).toISOString();
  const name = `rollout-${started.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`;
  return join(codexHome(root), 'sessions', ...started.slice(0, 10).split('-'), name);
}

/** The lines from which a resumed thread takes its folder and its sandbox, for its new place. */
function settingsToAppend(file: OpenFile, placement: Placement, last: number | undefined): Line[] {
  const { id, cwd } = placement;
  const settings = lastSettings(file);
  // A thread that has had no turn yet has only its first line to say where it runs.
  return (settings.length > 0 ? settings : [{ type: 'turn_context' }]).map((line, index) => {
    const payload = shiftedJson(workspaceShifts(placement), payloadOf(line));
    const folder =
      line.type === 'turn_context'
        ? { cwd }
        : { thread_settings: { ...recordField(payload.thread_settings), cwd } };
    return {
      ...line,
      ...(last !== undefined && { ordinal: last + 1 + index }),
      payload: { ...payload, ...folder, ...('thread_id' in payload && { thread_id: id }) },
    };
  });
}

/** It changes only if an id in it does. A copy takes its history from the copy of its base, if one is made. */
function newHeader(order: RelocateOrder, placed: Placed, copies: Placed[], before: string): string {
  const renamed = before.replace(ANY_UUID, (id) => order.idHere(id));
  if (renamed === before || placed.kind === 'move' || placed.kind === 'resume') return before;
  const meta = parseLine(renamed);
  const payload = shiftedJson(workspaceShifts(placed), payloadOf(meta));
  const { history_base } = payloadOf(parseLine(before));
  const { thread_id, end_byte_offset: size } = recordField(history_base);
  const others = thread_id === undefined ? [] : copies.filter((other) => other !== placed);
  const base = others.find(({ session }) => rolloutAt(session.transcript)?.rolloutId === thread_id);
  payload.history_base = history_base;
  if (base && typeof size === 'number') {
    const old = headerOf(base.session.transcript);
    payload.history_base = {
      ...recordField(history_base),
      thread_id: rolloutAt(base.transcript)?.rolloutId,
      end_byte_offset: size + Buffer.byteLength(newHeader(order, base, others, old)) - Buffer.byteLength(old),
    };
  }
  return `${JSON.stringify({ ...meta, payload })}\n`;
}

function extend({ root, draft }: PlaceOrder, placed: Placed<FromBundle>): void {
  const files = transcriptsOf(placed);
  let ordinal = withOpenFile(files.local, lastOrdinal);
  appendTurns(draft, placed, {
    files,
    keyOf,
    hasHeader: true,
    inherited: new Set(turnsOf(root, files.local)),
    adjust: (line) => (ordinal === undefined ? line : withOrdinal(line, ++ordinal)),
    ending: () =>
      withOpenFile(files.arriving, (file) => asJsonLines(settingsToAppend(file, placed, ordinal))),
  });
}

function rowFor(placed: Placed, row: ThreadRow): ThreadRow {
  const policy = parseLine(row.sandbox_policy);
  const shifts = workspaceShifts({ ...placed, session: { ...placed.session, cwd: row.cwd } } as Placed);
  const sandbox_policy = policy ? JSON.stringify(shiftedJson(shifts, policy)) : row.sandbox_policy;
  return { ...row, cwd: placed.cwd, sandbox_policy };
}

/** Codex makes a missing row from a thread's first rollout, which would bring back a prompt that was edited away. */
function updateRows({ root, draft }: PlaceOrder, placements: Placed[]): void {
  const stored = placements.filter(({ kind }) => kind !== 'import');
  if (stored.length === 0) return;
  const { file, rows } = readThreads(root);
  const moved = new Map(stored.filter(({ kind }) => kind !== 'copy').map((placed) => [placed.id, placed]));
  const later = stored.filter(
    ({ kind, id, transcript }) => kind === 'copy' && rolloutAt(transcript)?.rolloutId !== id,
  );
  const changes = rows.flatMap((before) => {
    const placed = moved.get(before.id);
    return placed && placed.cwd !== before.cwd ? [{ before, after: rowFor(placed, before) }] : [];
  });
  if (changes.length > 0) draft.add(threadUpdate({ file, rows: changes }));
  for (const placed of later) {
    const { id, transcript: rollout_path, session } = placed;
    const row = rows.find((each) => basename(each.rollout_path) === basename(session.transcript));
    if (row)
      draft.add(threadCopy({ file, original: row.id, row: { ...rowFor(placed, row), id, rollout_path } }));
  }
}

function relocate(order: RelocateOrder, placed: Placed, copies: Placed[]): void {
  if (placed.kind === 'import' && placed.onto) return extend(order, placed);
  const { transcript, modifiedMs } = placed.session;
  const growth = bringTranscript(order.draft, placed, (header) => newHeader(order, placed, copies, header));
  withOpenFile(transcript, (file) => {
    const lines = settingsToAppend(file, placed, lastOrdinal(file));
    order.draft.add(appendLines({ ...file, modifiedMs }, placed.transcript, lines, growth));
  });
}

const idsInStore = oncePerPlan(({ root }) => new Set(listRollouts(root).map(({ id }) => id)));

export const relocation: Relocation = {
  transcriptFor,
  isIdTaken: (order, { id }) => idsInStore(order).has(id),
  copyId: derivedId,
  relocate(order, placements) {
    const copies = placements.filter(({ kind }) => kind === 'copy');
    for (const placed of placements) relocate(order, placed, copies);
    updateRows(order, placements);
  },
  pack(root, { transcript }) {
    const parts = partsOf(root, transcript);
    return [
      parts.length === 1
        ? { name: TRANSCRIPT, path: transcript, isLog: true }
        : { name: TRANSCRIPT, chunks: () => joinedLines(parts) },
    ];
  },
  turns: (root, session) =>
    'files' in session ? turnsIn(session.transcript, keyOf) : turnsOf(root, session.transcript),
  prompts: {
    keys: { session: 'session_id', identity: ['ts', 'text'] },
    ...promptsInFile((root) => join(codexHome(root), 'history.jsonl')),
  },
};
