import * as v from 'valibot';
import { parseWith } from '../formats/schema.ts';
import type { Barrier } from '../store/barrier.ts';
import type { Root } from '../store/root.ts';
import type { Steps } from '../system/flush.ts';
import type { Receipts } from './receipts.ts';

export interface WriteContext {
  root: Root;
  barrier: Barrier;
  receipts: Receipts;
  /** Says what a long write is doing. */
  progress: (text: string) => void;
  warn: (text: string) => void;
  /** Adds to the carry's report, as when something was left behind. */
  note: (text: string) => void;
}

export interface UndoContext {
  root: Root;
  receipts: Receipts;
  /** When the carry began. */
  startedMs: number;
  /** False for the writes of the phase in which a carry or its undo was stopped. They may not even have begun. */
  isDone: boolean;
}

interface UndoCheck extends UndoContext {
  /** Whether another write of the carry has this path, and so answers for it. */
  isWrittenLater(path: string): boolean;
}

/**
 * One journalled change. After a kill it is run again, so `apply` and `undo` must work from any point. It flushes
 * nothing: its `paths` are flushed at the end of its phase. One that cannot go on before that gives `Steps`.
 */
export interface Write {
  kind: string;
  /** All that the journal keeps of it: plain JSON. */
  data: unknown;
  /** Its lines in the plan. Housekeeping has none, and does not count as a change. */
  summaries: string[];
  /** Every path that it changes. */
  paths: string[];
  /** What else it depends on. Writes keep their order only where their paths, or these, overlap. */
  reads: string[];
  /** Set if making it again does no harm whatever has come after it, as with a row. Later writes need not wait. */
  sharesPhase: boolean;
  /** For an edit of a text file: the text as it will be. The search for residue reads that. */
  preview(text: string): string;
  apply(context: WriteContext): Steps | void;
  undo(context: WriteContext & UndoContext): Steps | void;
  /** The path of some later work that `undo` would drop, if there is any. */
  laterWork(check: UndoCheck): string | undefined;
  /** For a move or a copy: whether the destination provably is what it put there. */
  isInPlace(receipts: Receipts): boolean;
}

interface Behaviour<Data> {
  summary(data: Data): string | string[] | undefined;
  paths(data: Data): string[];
  reads?(data: Data): string[];
  sharesPhase?: true;
  preview?(data: Data, text: string): string;
  apply(data: Data, context: WriteContext): Steps | void;
  undo(data: Data, context: WriteContext & UndoContext): Steps | void;
  laterWork?(data: Data, check: UndoCheck): string | undefined;
  isInPlace?(data: Data, receipts: Receipts): boolean;
}

/** What the engine needs to read a kind of write back from a journal. */
export interface WriteKind {
  kind: string;
  revive(data: unknown, journal: string): Write;
}

export const absolutePath = v.pipe(v.string(), v.startsWith('/'), v.excludes('\0'));

const endpoints = { from: absolutePath, to: absolutePath, mode: v.picklist(['move', 'copy', 'unsure']) };

export const shiftSchema = v.union([
  v.object({ ...endpoints, removed: v.optional(v.literal(false)), trusted: v.boolean() }),
  v.object({ ...endpoints, removed: v.literal(true), trusted: v.fallback(v.literal(false), false) }),
]);

/** Defines a kind of write. Its name and its schema are a stored format. */
export function defineWrite<Schema extends v.GenericSchema>(
  kind: string,
  schema: Schema,
  behaviour: Behaviour<v.InferOutput<Schema>>,
): WriteKind & ((data: v.InferOutput<Schema>) => Write) {
  const make = (data: v.InferOutput<Schema>): Write => ({
    kind,
    data,
    summaries: [behaviour.summary(data) ?? []].flat(),
    paths: behaviour.paths(data),
    reads: behaviour.reads?.(data) ?? [],
    sharesPhase: behaviour.sharesPhase ?? false,
    preview: (text) => behaviour.preview?.(data, text) ?? text,
    apply: (context) => behaviour.apply(data, context),
    undo: (context) => behaviour.undo(data, context),
    laterWork: (check) => behaviour.laterWork?.(data, check),
    isInPlace: (receipts) => behaviour.isInPlace?.(data, receipts) ?? false,
  });
  return Object.assign(make, {
    kind,
    revive: (data: unknown, journal: string) => make(parseWith(schema, data, journal)),
  });
}
