// Deletes a tree that has been renamed aside, and of it only what has just been seen elsewhere.
// A program whose cwd is in the tree can still write there, so each file is first moved out of its reach.
import { mkdirSync, renameSync, rmdirSync, unlinkSync } from 'node:fs';
import { exists } from '../system/files.ts';
import { processes } from '../system/process-table.ts';
import { errorCode } from '../system/refusal.ts';
import { childrenOf, entryAt, parentOf, pathIn, type Subpath, walkTree } from '../system/tree.ts';
import { type Entry, makeWritable } from './mirror.ts';
import { freeLeftoverName, stagingName } from './staging.ts';

/** Another user's files, a mount, a full disk, or something that a program has just changed. Such files stay. */
const IMMOVABLE = new Set([
  'EACCES',
  'EPERM',
  'EXDEV',
  'EBUSY',
  'EROFS',
  'ENOSPC',
  'EDQUOT',
  'ENOTEMPTY',
  'EEXIST',
  'ENOENT',
  'ENOTDIR',
]);

function unlessImmovable(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!IMMOVABLE.has(errorCode(error) ?? '')) throw error;
  }
}

/** Without these git takes the tree for no repository, and so cannot commit a half-empty one. */
const goesFirst = (subpath: Subpath): number => Number(/\/(\.git|HEAD)$/.test(subpath));

function moveFiles(from: string, to: string, subpath: Subpath, device: number): void {
  const [source, target] = [pathIn(from, subpath), pathIn(to, subpath)];
  unlessImmovable(() => {
    const stats = entryAt(source);
    if (!stats) return;
    if (!stats.isDirectory()) return entryAt(target) ? undefined : renameSync(source, target);
    if (stats.dev !== device) return;
    mkdirSync(target, { recursive: true, mode: 0o700 });
    unlessImmovable(() => makeWritable(source, stats));
    for (const child of childrenOf(from, subpath).sort((a, b) => goesFirst(b) - goesFirst(a)))
      moveFiles(from, to, child, device);
    rmdirSync(source);
  });
}

/** Moves the files of the tree that was at `path` to its `checking` name. */
export function takeFilesOut(path: string): void {
  const [leaving, checking] = [stagingName(path, 'leaving'), stagingName(path, 'checking')];
  const top = entryAt(leaving);
  if (top) moveFiles(leaving, checking, '', top.dev);
}

/** The files that were taken out, and the inodes of those that a program can still write through a descriptor. */
export function heldFiles(path: string): { files: Entry[]; open: Set<number> } {
  const checking = stagingName(path, 'checking');
  const open = processes.openForWriting(checking);
  return { files: [...walkTree(checking)].filter(([, stats]) => !stats.isDirectory()), open };
}

/** Puts a file back beside what could not be taken out, unless a later one has its name. */
function putBack(path: string, subpath: Subpath): void {
  const [leaving, checking] = [stagingName(path, 'leaving'), stagingName(path, 'checking')];
  if (subpath !== '') mkdirSync(pathIn(leaving, parentOf(subpath)), { recursive: true });
  if (!entryAt(pathIn(leaving, subpath))) renameSync(pathIn(checking, subpath), pathIn(leaving, subpath));
}

/** Gives what is still staged for `path` a name that the user sees and no carry touches. Returns those names. */
export function keepRemains(path: string): string[] {
  return [stagingName(path, 'checking'), stagingName(path, 'leaving')].filter(exists).map((staged) => {
    const kept = freeLeftoverName(path);
    renameSync(staged, kept);
    return kept;
  });
}

/** Deletes the held files that are `deletable`, unless one has changed since it was listed. Returns where the rest is. */
export function deleteChecked(path: string, deletable: Entry[], open: Set<number>): string[] {
  const checking = stagingName(path, 'checking');
  for (const [subpath, seen] of deletable) {
    const now = entryAt(pathIn(checking, subpath));
    if (now?.mtimeMs === seen.mtimeMs && now.size === seen.size && !open.has(now.ino))
      unlinkSync(pathIn(checking, subpath));
  }
  for (const [subpath, stats] of [...walkTree(checking)].reverse()) {
    unlessImmovable(() => {
      if (stats.isDirectory()) rmdirSync(pathIn(checking, subpath));
      else putBack(path, subpath);
    });
  }
  return keepRemains(path);
}
