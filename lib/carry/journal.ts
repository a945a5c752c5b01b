// A journal is two lines of JSON: its progress, and its plan. The first has a fixed width and is overwritten in
// place, so that progress can be recorded on a full disk.
import { fsyncSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { parseJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { parseWith } from '../formats/schema.ts';
import { contains } from '../paths/containment.ts';
import type { Root } from '../store/root.ts';
import { makePrivateFolder, withFile, writeDurable } from '../system/durable.ts';
import { LIMITS } from '../system/limits.ts';
import { readText } from '../system/read.ts';
import { describeError, Refusal } from '../system/refusal.ts';
import { copy } from '../writes/copy.ts';
import { move } from '../writes/move.ts';
import { Receipts } from '../writes/receipts.ts';
import { absolutePath, shiftSchema, type Write } from '../writes/write.ts';
import { journalNames, journalsFolder } from './journal-files.ts';
import type { CarryRequest, CarryStep, Plan } from './step.ts';
import { isTreeWrite, leftoversBeside } from './whereabouts.ts';

const HEADER_WIDTH = 63;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

const progressSchema = v.object({
  version: v.literal(1),
  state: v.picklist(['applying', 'applied', 'undoing', 'undone', 'abandoned']),
  /** How many writes, from the first, are durable. Any of the next phase's may be made, or half made. */
  done: count,
});

const recordSchema = v.object({
  root: absolutePath,
  step: v.string(),
  command: v.array(v.string()),
  automatic: v.boolean(),
  startedMs: v.number(),
  title: v.string(),
  changed: count,
  counts: v.record(v.string(), v.number()),
  notes: v.array(v.string()),
  subjects: v.array(absolutePath),
  staging: v.optional(v.string()),
  final: v.optional(v.boolean()),
  shifts: v.optional(v.array(shiftSchema)),
  sessions: v.optional(v.array(v.object({ agent: v.string(), id: v.string() }))),
  /** How many writes lie before the end of each phase. Without it, each write is a phase. */
  phases: v.optional(v.array(count)),
  writes: v.array(v.object({ kind: v.string(), data: v.unknown() })),
});

type Progress = Omit<v.InferOutput<typeof progressSchema>, 'version'>;

export type Journal = { file: string } & Progress & v.InferOutput<typeof recordSchema>;

const header = ({ state, done }: Progress): string =>
  `${JSON.stringify({ version: 1, state, done }).padEnd(HEADER_WIDTH)}\n`;

export const isUnfinished = ({ state }: Journal): boolean => state === 'applying' || state === 'undoing';

const receiptsFile = ({ file }: Pick<Journal, 'file'>): string => file.replace(/\.jsonl$/, '.receipts');

export const receiptsOf = (journal: Journal): Receipts => new Receipts(receiptsFile(journal));

export function deleteJournal(journal: Journal): void {
  for (const file of [journal.file, receiptsFile(journal)]) rmSync(file, { force: true });
}

/** Whether a carry starts or ends at, above or below a folder. */
export const concerns = ({ subjects, shifts = [] }: Journal, folder: string): boolean =>
  [...subjects, ...shifts.map(({ from }) => from)].some(
    (path) => contains(path, folder) || contains(folder, path),
  );

export const summariesOf = (plan: Plan): string[] => plan.writes.flatMap(({ summaries }) => summaries);

export const changesIn = (plan: Plan): number => plan.changed ?? summariesOf(plan).length;

/** Where each phase starts and ends, among the writes. */
export function phasesOf({ phases, writes }: Journal): { start: number; end: number }[] {
  const ends = phases ?? writes.map((_, index) => index + 1);
  return ends.map((end, index) => ({ start: ends[index - 1] ?? 0, end }));
}

/** How many writes, from the first, may have been begun. */
export const begunIn = (journal: Journal): number =>
  phasesOf(journal).find(({ end }) => end > journal.done)?.end ?? journal.writes.length;

/** `phases` has the plan's writes in the order in which they are made. */
export function startJournal(
  step: string,
  { root, command, kind }: CarryRequest,
  plan: Plan,
  phases: Write[][],
): Journal {
  let end = 0;
  const number = Number.parseInt(journalNames(root).at(-1) ?? '0', 10) + 1;
  const file = join(journalsFolder(root), `${String(number).padStart(8, '0')}-${step}.jsonl`);
  const record = {
    ...plan,
    root: root.path,
    step,
    command,
    automatic: kind === 'automatic',
    startedMs: Date.now(),
    changed: changesIn(plan),
    phases: phases.map(({ length }) => (end += length)),
    writes: phases.flat().map(({ kind, data }) => ({ kind, data })),
  };
  const progress = { state: 'applying', done: 0 } as const;
  makePrivateFolder(journalsFolder(root));
  // A journal that was deleted by hand may have had this number.
  rmSync(receiptsFile({ file }), { force: true });
  writeDurable(file, `${header(progress)}${JSON.stringify(record)}\n`);
  return { file, ...progress, ...record };
}

export function recordProgress(journal: Journal, progress: Progress): void {
  withFile(journal.file, 'r+', (descriptor) => {
    writeSync(descriptor, header(progress), 0);
    fsyncSync(descriptor);
  });
  Object.assign(journal, progress);
}

export function readJournal(file: string): Journal {
  const text = readText(file, LIMITS.dataFile) ?? '';
  const progress = parseJsonObject(text.split('\n', 1)[0] ?? '', file);
  refuseNewerVersion(progress.version, 1, file);
  if (text.indexOf('\n') !== HEADER_WIDTH)
    throw new Refusal(`${file} does not start with a journal's progress line.`);
  const { state, done } = parseWith(progressSchema, progress, file);
  return {
    file,
    state,
    done,
    ...parseWith(recordSchema, parseJsonObject(text.slice(HEADER_WIDTH), file), file),
  };
}

/** Oldest first. Those that came along with a copied root describe the original's files, and are passed over. */
export function readJournals(root: Root, warn: (text: string, file: string) => void): Journal[] {
  return journalNames(root).flatMap((name) => {
    try {
      const journal = readJournal(join(journalsFolder(root), name));
      return journal.root === root.path ? [journal] : [];
    } catch (error) {
      warn(
        `A journal cannot be read, so its carry can be neither finished nor undone: ${describeError(error)}`,
        join(journalsFolder(root), name),
      );
      return [];
    }
  });
}

export function planOf(journal: Journal, step: Pick<CarryStep, 'kinds'>): Plan {
  const writes = journal.writes.map(({ kind, data }) => {
    const known = step.kinds.find((candidate) => candidate.kind === kind);
    if (!known)
      throw new Refusal(`${journal.file} has a write of the unknown kind "${kind}". Upgrade rootbound.`);
    return known.revive(data, journal.file);
  });
  const { title, changed, counts, notes, subjects, final, shifts, sessions } = journal;
  return { title, changed, counts, notes, subjects, final, shifts, sessions, writes };
}

/** A journal's moves and copies. */
export const treeWritesOf = (journal: Journal): Write[] =>
  planOf({ ...journal, writes: journal.writes.filter(isTreeWrite) }, { kinds: [move, copy] }).writes;

/** What a carry or its undo has kept beside the things that it moved or copied. */
export const leftoversOf = (journal: Journal): string[] =>
  isUnfinished(journal) ? [] : leftoversBeside(treeWritesOf(journal).flatMap(({ paths }) => paths));
