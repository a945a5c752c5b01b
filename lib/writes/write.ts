import * as v from 'valibot';
import { parseWith } from '../formats/schema.ts';
import type { Barrier } from '../store/barrier.ts';
import type { Root } from '../store/root.ts';

export interface WriteContext {
  root: Root;
  barrier: Barrier;
  /** Says what a long write is doing. */
  progress: (text: string) => void;
  warn: (text: string) => void;
}

export interface UndoCheck {
  /** When the carry began. */
  startedMs: number;
  /** Whether another write of the carry has this path, and so answers for it. */
  isWrittenLater(path: string): boolean;
}

/** One journalled change. After a kill it is run again, so `apply` and `undo` must work from any point. */
export interface Write {
  kind: string;
  /** All that the journal keeps of it: plain JSON. */
  data: unknown;
  /** A line for the plan. Housekeeping has none, and does not count as a change. */
  summary: string | undefined;
  /** Every path that it changes. */
  paths: string[];
  apply(context: WriteContext): void | Promise<void>;
  undo(context: WriteContext): void | Promise<void>;
  /** The path of some later work that `undo` would drop, if there is any. */
  laterWork(check: UndoCheck): string | undefined;
}

export interface Behaviour<Data> {
  summary(data: Data): string | undefined;
  paths(data: Data): string[];
  apply(data: Data, context: WriteContext): void | Promise<void>;
  undo(data: Data, context: WriteContext): void | Promise<void>;
  laterWork?(data: Data, check: UndoCheck): string | undefined;
}

/** What the engine needs to read a kind of write back from a journal. */
export interface WriteKind {
  kind: string;
  revive(data: unknown, journal: string): Write;
}

export const absolutePath = v.pipe(v.string(), v.startsWith('/'), v.excludes('\0'));

export const shiftSchema = v.object({
  from: absolutePath,
  to: absolutePath,
  mode: v.picklist(['move', 'copy', 'unsure']),
  removed: v.optional(v.boolean()),
  trusted: v.boolean(),
});

/** Defines a kind of write. Its name and its schema are a stored format. */
export function defineWrite<Schema extends v.GenericSchema>(
  kind: string,
  schema: Schema,
  behaviour: Behaviour<v.InferOutput<Schema>>,
): WriteKind & ((data: v.InferOutput<Schema>) => Write) {
  const make = (data: v.InferOutput<Schema>): Write => ({
    kind,
    data,
    summary: behaviour.summary(data),
    paths: behaviour.paths(data),
    apply: (context) => behaviour.apply(data, context),
    undo: (context) => behaviour.undo(data, context),
    laterWork: (check) => behaviour.laterWork?.(data, check),
  });
  return Object.assign(make, {
    kind,
    revive: (data: unknown, journal: string) => make(parseWith(schema, data, journal)),
  });
}
