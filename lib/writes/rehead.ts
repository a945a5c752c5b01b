import { fstatSync, futimesSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import { chunksForward, type OpenFile, readFirstLine, withOpenFile } from '../formats/json-lines.ts';
import { withFile } from '../system/durable.ts';
import { exists, realPath } from '../system/files.ts';
import type { Steps } from '../system/flush.ts';
import { unlessMissing } from '../system/refusal.ts';
import { keepAccess } from '../system/system-copy.ts';
import { startsWithFile } from '../system/tree.ts';
import type { Receipts } from './receipts.ts';
import { renameToFreeName, stagingName } from './staging.ts';
import { absolutePath, defineWrite } from './write.ts';

const schema = v.object({
  from: absolutePath,
  to: absolutePath,
  before: v.string(),
  after: v.string(),
  /** The size of `from` in the plan. With it, an undo notices turns that were added since. */
  size: v.optional(v.number()),
});

type Rehead = v.InferOutput<typeof schema>;

const firstLineOf = (file: string): string | undefined =>
  unlessMissing(() => withOpenFile(file, readFirstLine));

/** Writes `to` as `from` with another first line. They may be one file. */
function* rewrite(from: string, to: string, before: string, after: string, receipts: Receipts): Steps {
  const partial = stagingName(to, 'partial');
  const stage = (source: OpenFile): number => {
    rmSync(partial, { force: true });
    withFile(partial, 'w', (descriptor) => {
      writeFileSync(descriptor, after);
      for (const chunk of chunksForward(source, Buffer.byteLength(before))) writeFileSync(descriptor, chunk);
      keepAccess(from, fstatSync(source.descriptor), partial);
      futimesSync(descriptor, source.modifiedMs / 1000, source.modifiedMs / 1000);
    });
    return source.size;
  };
  try {
    let size;
    // A turn that was appended meanwhile would go with the old file.
    do {
      size = withOpenFile(from, stage);
      // The write that brought the file here knows it by its inode, which is about to change.
      yield receipts.record(partial, to);
    } while (from === to && statSync(from).size !== size);
    if (from === to) renameSync(partial, realPath(to));
    else renameToFreeName(partial, to);
  } finally {
    rmSync(partial, { force: true });
  }
}

/** Whether the original still has all of its copy, below their headers. */
const isSafeToDelete = ({ from, to, before, after }: Rehead): boolean =>
  firstLineOf(to) === after && startsWithFile(from, to, Buffer.byteLength(after), Buffer.byteLength(before));

const hasGrown = ({ to, before, after, size }: Rehead): boolean =>
  size !== undefined &&
  statSync(to).size >
    size + Buffer.byteLength(firstLineOf(to) === after ? after : before) - Buffer.byteLength(before);

/** Changes the header of a transcript, in place or in a copy, for formats where no appended line will do. */
export const rehead = defineWrite('rehead', schema, {
  summary: ({ from, to }) =>
    from === to ? `change the header of ${to}` : `copy ${from} -> ${to}, with a new header`,
  paths: ({ to }) => [to],
  reads: ({ from }) => [from],
  *apply({ from, to, before, after }, { note, receipts }) {
    if (firstLineOf(to) === after) return;
    if (firstLineOf(from) === before) yield* rewrite(from, to, before, after, receipts);
    else note(`Not carried: ${from}, which has changed or gone since the plan was made.`);
  },
  *undo(data, { note, receipts }) {
    const { from, to, before, after } = data;
    rmSync(stagingName(to, 'partial'), { force: true });
    if (firstLineOf(to) !== after) return;
    if (from === to) yield* rewrite(to, to, after, before, receipts);
    else if (isSafeToDelete(data)) rmSync(to);
    else note(`Left in place: ${to}, which has turns that ${from} has not.`);
  },
  laterWork(data, check) {
    const { from, to } = data;
    if (!exists(to)) return undefined;
    if (from === to) return hasGrown(data) && !check.isWrittenLater(to) ? to : undefined;
    return exists(from) && (check.isWrittenLater(to) || isSafeToDelete(data)) ? undefined : to;
  },
});
