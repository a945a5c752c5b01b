// Moves a tree, also across file systems and while it is in use. Run again after a kill, it goes on.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { exists } from '../system/files.ts';
import { describeError, errorCode, Refusal } from '../system/refusal.ts';
import { pathIn, sameContent } from '../system/tree.ts';
import { deleteSpare, type HeldFile, heldFiles, takeFilesOut, unlessImmovable } from './discard.ts';
import { bringOver, holdsNoData, mirrorTree, removeStaged } from './mirror.ts';
import { refuseOverwrite, renameDurably, renameToFreeName, stagingName } from './staging.ts';
import type { WriteContext } from './write.ts';

/** Whether a move across file systems has taken the source's name away, and is not finished. */
export const isSetAside = (path: string): boolean =>
  exists(stagingName(path, 'leaving')) || exists(stagingName(path, 'checking'));

/** Ctrl-C would leave the project under a hidden name, so it is ignored for this last stretch. */
function withoutInterrupts(work: () => void): void {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  const ignore = (): void => {};
  for (const signal of signals) process.on(signal, ignore);
  try {
    work();
  } finally {
    for (const signal of signals) process.off(signal, ignore);
  }
}

/** Takes back a move whose source is set aside, but still whole. Returns whether it could. */
export function giveNameBack(from: string, to: string): boolean {
  if (exists(stagingName(from, 'checking')) || exists(from)) return false;
  renameDurably(stagingName(from, 'leaving'), from);
  removeStaged(stagingName(to, 'partial'));
  return true;
}

/** Brings over what was saved while the source was being copied. */
function catchUp(from: string, to: string, context: WriteContext): void {
  const leaving = stagingName(from, 'leaving');
  try {
    mirrorTree(leaving, stagingName(to, 'partial'), context.progress);
    refuseOverwrite(to);
    context.receipts.record(stagingName(to, 'partial'), to);
  } catch (error) {
    const where = giveNameBack(from, to) ? 'has its name back' : `is in ${leaving}`;
    throw new Refusal(`${describeError(error)}\n${from} is whole, and ${where}.`);
  }
}

/** Compares every byte, deletes the source, and leaves what differs. `isStaged`: the copy is not in place yet. */
function replaceSource(from: string, to: string, isStaged: boolean, context: WriteContext): void {
  const [checking, copy] = [stagingName(from, 'checking'), isStaged ? stagingName(to, 'partial') : to];
  takeFilesOut(from);
  context.progress('Comparing the copy with its source');
  const { files, open } = heldFiles(from);
  const isCopied = ([subpath]: HeldFile): boolean =>
    sameContent(pathIn(checking, subpath), pathIn(copy, subpath));
  let spare = files.filter(isCopied);
  if (isStaged) {
    const copied = new Set(spare);
    const late = files.filter((file) => !copied.has(file) && !holdsNoData(from, ...file));
    for (const [subpath, stats] of late.filter(([, entry]) => entry.isFile() || entry.isSymbolicLink()))
      unlessImmovable(() => bringOver(checking, copy, subpath, stats));
    // Where the new file system ignores case, bringing one file over replaces another.
    if (late.length > 0) spare = files.filter(isCopied);
    context.receipts.record(copy, to);
    renameToFreeName(copy, to);
  }
  for (const kept of deleteSpare(from, spare, open)) {
    context.note(
      `Left in ${kept}: files of ${from} that may not be deleted, or that a program was still writing. ` +
        `Compare them with ${to}, then delete that folder.`,
    );
  }
}

function finishSetAside(from: string, to: string, hasArrived: () => boolean, context: WriteContext): void {
  const isStaged = exists(stagingName(to, 'partial')) || !hasArrived();
  if (isStaged && !exists(stagingName(from, 'checking'))) catchUp(from, to, context);
  replaceSource(from, to, isStaged, context);
}

/** `hasArrived` says whether what is at `to` was put there by an earlier run of this move. */
export function moveTree(from: string, to: string, hasArrived: () => boolean, context: WriteContext): void {
  if (isSetAside(from)) return withoutInterrupts(() => finishSetAside(from, to, hasArrived, context));
  if (hasArrived()) return;
  refuseOverwrite(to);
  if (!exists(from)) return context.note(`Not moved: ${from}, which has gone.`);
  mkdirSync(dirname(to), { recursive: true });
  try {
    return renameDurably(from, to);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
  }
  try {
    mirrorTree(from, stagingName(to, 'partial'), context.progress);
  } catch (error) {
    removeStaged(stagingName(to, 'partial'));
    throw error;
  }
  withoutInterrupts(() => {
    renameDurably(from, stagingName(from, 'leaving'));
    finishSetAside(from, to, hasArrived, context);
  });
}
