// Makes a private copy of a tree that is in use, and brings it up to date.
import {
  chmodSync,
  constants,
  copyFileSync,
  lchownSync,
  lutimesSync,
  mkdirSync,
  readlinkSync,
  rmdirSync,
  type Stats,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { syncPath } from '../system/durable.ts';
import { unlessMissing } from '../system/refusal.ts';
import { childrenOf, entryAt, parentOf, pathIn, type Subpath } from '../system/tree.ts';

/** git's locks belong to a process that works in the source. In the copy they would stop git for good. */
const GIT_LOCK =
  /\.(git|bare)\/((.+\/)?(index|[A-Z_]*HEAD|config|packed-refs|maintenance|tables\.list)|(.+\/)?refs\/.+)\.lock$/;

/** Sockets, pipes and locks hold no data, and their programs make them anew. */
export const holdsNoData = (top: string, subpath: Subpath, stats: Stats): boolean =>
  stats.isSocket() || stats.isFIFO() || (stats.isFile() && GIT_LOCK.test(top + subpath));

/** Read-only folders, such as Go's module cache, cannot be changed as they are. */
export function makeWritable(path: Buffer, stats: Stats): void {
  if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
}

/** Deletes without a look. Only for a staged copy whose source is whole. */
export function removeStaged(top: string, subpath: Subpath = ''): void {
  const path = pathIn(top, subpath);
  const stats = entryAt(path);
  if (!stats) return;
  if (!stats.isDirectory()) return unlinkSync(path);
  makeWritable(path, stats);
  for (const child of childrenOf(top, subpath)) removeStaged(top, child);
  rmdirSync(path);
}

function keepAttributes(path: Buffer, stats: Stats): void {
  if (process.getuid?.() === 0 && (stats.uid !== 0 || stats.gid !== 0))
    lchownSync(path, stats.uid, stats.gid);
  if (!stats.isSymbolicLink()) chmodSync(path, stats.mode);
  lutimesSync(path, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

function copyEntry(source: Buffer, target: Buffer, stats: Stats): void {
  if (stats.isSymbolicLink()) symlinkSync(readlinkSync(source, 'buffer'), target);
  else copyFileSync(source, target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  keepAttributes(target, stats);
}

/** Replaces one file or link of a staged copy, durably. */
export function bringOver(from: string, to: string, subpath: Subpath, stats: Stats): void {
  const folder = pathIn(to, parentOf(subpath));
  if (subpath !== '') mkdirSync(folder, { recursive: true });
  removeStaged(to, subpath);
  copyEntry(pathIn(from, subpath), pathIn(to, subpath), stats);
  if (stats.isFile()) syncPath(pathIn(to, subpath));
  if (subpath !== '') syncPath(folder);
}

const looksCopied = (source: Stats, copy: Stats): boolean =>
  source.mode === copy.mode && source.size === copy.size && Math.abs(source.mtimeMs - copy.mtimeMs) < 0.01;

/** git writes an object before the ref that names it, so copying in the other order catches no ref without one. */
const copyRank = (subpath: Subpath): number =>
  subpath.endsWith('/objects') ? 2 : subpath.endsWith('/packed-refs') ? 1 : 0;

/**
 * Makes `to` like `from`, with modes, times and symlinks, and flushes it. Returns whether it found anything to do.
 * It goes by sizes and times, so it is no ground for deleting the source.
 */
export function mirrorTree(from: string, to: string, progress: (text: string) => void): boolean {
  const written = new Set<Subpath>();
  let seen = 0;
  let isChanged = false;

  function mirrorFolder(subpath: Subpath, stats: Stats, existing: Stats | undefined): void {
    const target = pathIn(to, subpath);
    if (existing) makeWritable(target, existing);
    else mkdirSync(target, { mode: 0o700 });
    const children = new Set(childrenOf(from, subpath).sort((a, b) => copyRank(a) - copyRank(b)));
    for (const gone of existing ? childrenOf(to, subpath).filter((child) => !children.has(child)) : []) {
      removeStaged(to, gone);
      written.add(subpath);
      isChanged = true;
    }
    for (const child of children) mirror(child);
    keepAttributes(target, stats);
  }

  function mirror(subpath: Subpath): void {
    if (++seen % 100 === 0) progress(`Copied ${seen} files`);
    const [source, target] = [pathIn(from, subpath), pathIn(to, subpath)];
    const [stats, copy] = [entryAt(source), entryAt(target)];
    if (!stats || holdsNoData(from, subpath, stats) || stats.isBlockDevice() || stats.isCharacterDevice())
      return;
    if (stats.isDirectory() && copy?.isDirectory()) return mirrorFolder(subpath, stats, copy);
    if (copy && looksCopied(stats, copy)) return;
    if (copy) removeStaged(to, subpath);
    if (stats.isDirectory()) mirrorFolder(subpath, stats, undefined);
    else unlessMissing(() => copyEntry(source, target, stats));
    isChanged = true;
    if (subpath !== '') written.add(parentOf(subpath));
    if (!stats.isSymbolicLink()) written.add(subpath);
  }

  mirror('');
  for (const subpath of written) unlessMissing(() => syncPath(pathIn(to, subpath)));
  return isChanged;
}
