// Moves a tree, also across file systems and while it is in use. Run again after a kill, it goes on.
import { mkdirSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { exists } from '../system/files.ts';
import type { Steps } from '../system/flush.ts';
import { describeError, errorCode, Refusal } from '../system/refusal.ts';
import { pathIn, sameContent } from '../system/tree.ts';
import { deleteChecked, heldFiles, takeFilesOut } from './discard.ts';
import { bringOver, type Entry, Mirror, removeStaged } from './mirror.ts';
import { refuseOverwrite, renameToFreeName, stagingName } from './staging.ts';
import { isTransient } from './transient.ts';
import type { WriteContext } from './write.ts';

/** Whether a move has taken the source's name away, and is not finished. */
export const isSetAside = (path: string): boolean =>
  exists(stagingName(path, 'leaving')) || exists(stagingName(path, 'checking'));

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const ignore = (): void => {};
let uninterruptible = 0;

/** Ctrl-C would leave the project under a hidden name, so it is ignored for this last stretch. */
export function* withoutInterrupts(work: () => Steps | void): Steps {
  if (uninterruptible++ === 0) for (const signal of SIGNALS) process.on(signal, ignore);
  try {
    yield* work() ?? [];
  } finally {
    if (--uninterruptible === 0) for (const signal of SIGNALS) process.off(signal, ignore);
  }
}

/** Takes back a move whose source is set aside, but still whole. Returns whether it could. */
export function giveNameBack(from: string, to: string): boolean {
  if (exists(stagingName(from, 'checking')) || exists(from)) return false;
  renameSync(stagingName(from, 'leaving'), from);
  removeStaged(stagingName(to, 'partial'));
  return true;
}

/** Brings over what was saved while the source was being copied. After a kill there is no `mirror`, and that is all. */
function* catchUp(from: string, to: string, context: WriteContext, mirror?: Mirror): Steps {
  const [leaving, partial] = [stagingName(from, 'leaving'), stagingName(to, 'partial')];
  try {
    const copy = mirror ?? new Mirror(partial, context);
    if (!mirror) copy.update(leaving);
    copy.update(leaving);
    refuseOverwrite(to);
    yield [from, ...context.receipts.record(partial, to)];
  } catch (error) {
    const where = giveNameBack(from, to) ? 'has its name back' : `is in ${leaving}`;
    throw new Refusal(`${describeError(error)}\n${from} is whole, and ${where}.`);
  }
}

/** Compares every byte, deletes the source, and leaves what differs. `isStaged`: the copy is not in place yet. */
function* replaceSource(from: string, to: string, isStaged: boolean, context: WriteContext): Steps {
  const [checking, copy] = [stagingName(from, 'checking'), isStaged ? stagingName(to, 'partial') : to];
  takeFilesOut(from);
  context.progress('Comparing the copy with its source');
  const { files, open } = heldFiles(from);
  const isSafeToDelete = ([subpath, stats]: Entry): boolean =>
    sameContent(pathIn(checking, subpath), pathIn(copy, subpath)) || isTransient(copy, subpath, stats);
  let deletable = files.filter(isSafeToDelete);
  if (isStaged) {
    const copied = new Set(deletable);
    const late = files.filter((file) => !copied.has(file));
    bringOver(checking, copy, late);
    // Where the new file system ignores case, bringing one file over replaces another.
    if (late.length > 0) deletable = files.filter(isSafeToDelete);
    yield context.receipts.record(copy, to);
    renameToFreeName(copy, to);
  }
  yield [to];
  for (const kept of deleteChecked(from, deletable, open)) {
    context.note(
      `Left in ${kept}: files of ${from} that may not be deleted, or that a program was still writing. ` +
        `Compare them with ${to}, then delete that folder.`,
    );
  }
}

/** `hasArrived` says whether what is at `to` was put there by an earlier run of this move. */
export function* moveTree(from: string, to: string, hasArrived: () => boolean, context: WriteContext): Steps {
  const partial = stagingName(to, 'partial');
  function* finishSetAside(mirror?: Mirror): Steps {
    const isStaged = exists(partial) || !hasArrived();
    if (isStaged && !exists(stagingName(from, 'checking'))) yield* catchUp(from, to, context, mirror);
    yield* replaceSource(from, to, isStaged, context);
  }
  if (isSetAside(from)) return yield* withoutInterrupts(finishSetAside);
  if (hasArrived()) return;
  refuseOverwrite(to);
  if (!exists(from)) return context.note(`Not moved: ${from}, which has gone.`);
  mkdirSync(dirname(to), { recursive: true });
  try {
    return renameSync(from, to);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
  }
  const mirror = new Mirror(partial, context);
  try {
    mirror.update(from);
    // Most of the wait for the disk comes here, while the project still has its name.
    yield [partial];
  } catch (error) {
    removeStaged(partial);
    throw error;
  }
  yield* withoutInterrupts(() => {
    renameSync(from, stagingName(from, 'leaving'));
    return finishSetAside(mirror);
  });
}
