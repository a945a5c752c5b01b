// Changes the text of memory files, all of them or none.
import { isUtf8 } from 'node:buffer';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import * as v from 'valibot';
import { replaceFile } from '../../system/durable.ts';
import { exists } from '../../system/files.ts';
import type { Steps } from '../../system/flush.ts';
import { LIMITS } from '../../system/limits.ts';
import { unlessMissing } from '../../system/refusal.ts';
import type { Draft } from '../../writes/draft.ts';
import { absolutePath, defineWrite } from '../../writes/write.ts';

/** With no text, there is no such file. */
const change = v.object({
  file: absolutePath,
  before: v.optional(v.string()),
  after: v.optional(v.string()),
  /** That of the file before, for an undo that has to make it again. */
  mode: v.optional(v.number()),
});

type Change = v.InferOutput<typeof change>;

/** Undefined for a file that is missing, too large to merge, or no text. */
export function readMemory(file: string): string | undefined {
  const stats = unlessMissing(() => statSync(file));
  const bytes = stats?.isFile() && stats.size <= LIMITS.configFile ? readFileSync(file) : undefined;
  return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
}

function holds(file: string, text: string | undefined): boolean {
  return text === undefined ? !exists(file) : readMemory(file) === text;
}

const changedByOthers = (changes: Change[]): string | undefined =>
  changes.find(({ file, before, after }) => !holds(file, before) && !holds(file, after))?.file;

/** A text is in its new file before its old one loses it. */
function* put(changes: Change[], side: 'before' | 'after'): Steps {
  const due = changes.filter((each) => !holds(each.file, each[side]));
  for (const { file, [side]: text, mode = 0o600 } of due)
    if (text !== undefined) yield* replaceFile(file, text, { mode });
  for (const { file, [side]: text } of due) if (text === undefined) rmSync(file, { force: true });
}

/** `records` are rootbound's own files, which describe the memory and change with it. */
export const memoryEdits = defineWrite(
  'memory',
  v.object({ changes: v.array(change), records: v.array(change) }),
  {
    summary: ({ changes }) =>
      changes.flatMap(({ file, before, after }) =>
        after === undefined ? [] : `${before === undefined ? 'write' : 'update'} ${file}`,
      ),
    paths: ({ changes, records }) => [...records, ...changes].map(({ file }) => file),
    *apply({ changes, records }, { note }) {
      const changed = changedByOthers(changes);
      if (changed === undefined) yield* put([...changes, ...records], 'after');
      else note(`Not merged: the memory around ${changed}, which has changed since the plan was made.`);
    },
    *undo({ changes, records }) {
      const undone = changedByOthers(changes) === undefined ? [...records, ...changes] : records;
      yield* put(undone, 'before');
    },
    laterWork: ({ changes }, { isDone }) => (isDone ? changedByOthers(changes) : undefined),
  },
);

/** Memory files as the plan so far leaves them. */
export class MemoryEdits {
  readonly draft: Draft;
  readonly #changes = new Map<string, Change>();
  readonly #records: Change[] = [];

  constructor(draft: Draft) {
    this.draft = draft;
  }

  /** Whether a file can simply be moved or copied there. */
  isFree = (file: string): boolean => !this.#changes.has(file) && !this.draft.isTaken(file);

  isVacated = (file: string): boolean => this.#changes.has(file) && this.read(file) === undefined;

  read = (file: string): string | undefined =>
    this.#changes.has(file) ? this.#changes.get(file)?.after : readMemory(this.draft.sourceOf(file));

  set(file: string, after: string | undefined): void {
    const { before } = this.#changes.get(file) ?? { before: this.read(file) };
    if (after !== undefined) this.draft.ensureFolder(dirname(file));
    const mode = unlessMissing(() => statSync(this.draft.sourceOf(file)).mode & 0o777);
    this.#changes.set(file, { file, before, after, mode });
  }

  setRecord(file: string, after: string): void {
    const before = readMemory(file);
    if (before === after) return;
    this.draft.ensureFolder(dirname(file));
    this.#records.push({ file, before, after });
  }

  finish(): void {
    const changes = [...this.#changes.values()].filter(({ before, after }) => before !== after);
    if (changes.length + this.#records.length > 0)
      this.draft.add(memoryEdits({ changes, records: this.#records }));
  }
}
