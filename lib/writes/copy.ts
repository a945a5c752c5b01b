import { renameSync, type Stats } from 'node:fs';
import * as v from 'valibot';
import { exists, realPath } from '../system/files.ts';
import type { Steps } from '../system/flush.ts';
import { pathIn, sameContent, type Subpath, walkTree } from '../system/tree.ts';
import { deleteChecked, heldFiles, keepRemains, takeFilesOut } from './discard.ts';
import { Mirror, removeStaged } from './mirror.ts';
import { isSetAside } from './move-tree.ts';
import type { Receipts } from './receipts.ts';
import { safeToDeleteCheck } from './safe-to-delete.ts';
import { refuseOverwrite, renameToFreeName, stagingName } from './staging.ts';
import { isTransient } from './transient.ts';
import { absolutePath, defineWrite, type UndoContext, type WriteContext } from './write.ts';

const schema = v.object({ from: absolutePath, to: absolutePath });

type Copy = v.InferOutput<typeof schema>;

/** A source that keeps changing is copied as the last pass found it. */
const MOST_PASSES = 3;

function firstFile(top: string, matches: (subpath: Subpath, stats: Stats) => boolean): Subpath | undefined {
  for (const [subpath, stats] of walkTree(top))
    if (!stats.isDirectory() && matches(subpath, stats)) return subpath;
  return undefined;
}

/** A journal of the first release has no receipts, and then only the content can tell. */
function isInPlace({ from, to }: Copy, receipts: Receipts): boolean {
  if (receipts.madeMs(to) !== undefined) return receipts.made(to);
  const source = realPath(from);
  const isMissing = (subpath: Subpath, stats: Stats): boolean =>
    !isTransient(source, subpath, stats) && !sameContent(pathIn(source, subpath), pathIn(to, subpath));
  return exists(to) && exists(source) && firstFile(source, isMissing) === undefined;
}

function* apply(data: Copy, context: WriteContext): Steps {
  const { to } = data;
  if (isInPlace(data, context.receipts)) return;
  refuseOverwrite(to);
  // The copy of a symlink would lead every later write to the original.
  const [source, partial] = [realPath(data.from), stagingName(to, 'partial')];
  if (!exists(source)) return context.note(`Not copied: ${data.from}, which has gone.`);
  try {
    const mirror = new Mirror(partial, context);
    for (let pass = 1; mirror.update(source) && pass < MOST_PASSES; pass++);
    yield context.receipts.record(partial, to);
    renameToFreeName(partial, to);
  } catch (error) {
    removeStaged(partial);
    throw error;
  }
}

const checkFor = ({ from, to }: Copy, copy: string, { root, receipts, startedMs }: UndoContext) =>
  safeToDeleteCheck({ root, original: realPath(from), copy, madeMs: receipts.madeMs(to) ?? startedMs });

/** A copy that was stopped before it took its name has nothing there to take back. */
const wasNeverMade = (data: Copy, { isDone, receipts }: UndoContext): boolean =>
  !isDone && !isInPlace(data, receipts);

function* undo(data: Copy, context: WriteContext & UndoContext): Steps {
  const { from, to } = data;
  const [leaving, checking] = [stagingName(to, 'leaving'), stagingName(to, 'checking')];
  removeStaged(stagingName(to, 'partial'));
  if (!isSetAside(to)) {
    if (!exists(to) || wasNeverMade(data, context)) return;
    renameSync(to, leaving);
  }
  yield [from, to];
  const isSafeToDelete = checkFor(data, leaving, context);
  const deleteCopy = (): string[] => {
    takeFilesOut(to);
    const { files, open } = heldFiles(to);
    return deleteChecked(
      to,
      files.filter((file) => isSafeToDelete(checking, ...file)),
      open,
    );
  };
  // Work that has come since the check keeps the whole copy around it.
  const hasOwnWork =
    !exists(checking) && firstFile(leaving, (...file) => !isSafeToDelete(leaving, ...file)) !== undefined;
  for (const kept of hasOwnWork ? keepRemains(to) : deleteCopy())
    context.note(
      `Left in ${kept}: files of ${to} that ${from} does not have, or that a program was still writing.`,
    );
}

export const copy = defineWrite('copy', schema, {
  summary: ({ from, to }) => `copy ${from} -> ${to}`,
  paths: ({ to }) => [to],
  reads: ({ from }) => [from],
  isInPlace,
  apply,
  undo,
  laterWork(data, check) {
    const { from, to } = data;
    if (!exists(to) || wasNeverMade(data, check)) return undefined;
    if (!exists(from)) return to;
    const isSafeToDelete = checkFor(data, to, check);
    const madeMs = check.receipts.madeMs(to) ?? check.startedMs;
    // The carry's own edits keep a file's time. A transcript's are answered for by the write that appended them.
    const isOurEdit = (subpath: Subpath, { mtimeMs }: Stats): boolean =>
      check.isWrittenLater(pathIn(to, subpath).toString()) && (subpath === '' || mtimeMs <= madeMs);
    const own = firstFile(to, (...file) => !isOurEdit(...file) && !isSafeToDelete(to, ...file));
    return own === undefined ? undefined : pathIn(to, own).toString();
  },
});
