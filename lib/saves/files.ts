// Reads a checkout's files exactly as they are, and follows no symlink.
import type * as Crypto from 'node:crypto';
import { constants, lstatSync, openSync, closeSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { unlessMissing } from '../system/refusal.ts';
import { onDisk } from './names.ts';

const MIB = 2 ** 20;

/** docs/reference/save-points.md states them. */
export const SAVE_LIMITS = {
  file: 50 * MIB,
  point: { files: 10_000, bytes: 250 * MIB },
  /** An ignored folder, or a nested repository, that is about to be deleted. */
  folder: { files: 1000, bytes: 50 * MIB },
} as const;

/** Git's mode for a symlink, whose content is its target. A file's mode is its permission bits. */
export const SYMLINK = 0o120000;

export const statsOf = (path: string): Stats | undefined =>
  unlessMissing(() => lstatSync(onDisk(path), { throwIfNoEntry: false }));

export const hasContent = (stats: Stats | undefined): boolean =>
  stats !== undefined && (stats.isFile() || stats.isSymbolicLink());

export const modeOf = (stats: Stats): number => (stats.isSymbolicLink() ? SYMLINK : stats.mode & 0o7777);

/** It changes whenever the file does, unless that is within one tick of the file system's clock. */
export const stampOf = ({ size, ino, mtimeMs, ctimeMs }: Stats): string =>
  `${size} ${ino} ${mtimeMs} ${ctimeMs}`;

export function readContent(path: string, stats: Stats): Buffer {
  if (stats.isSymbolicLink()) return readlinkSync(onDisk(path), 'buffer');
  // It may have become a link or a pipe since it was looked at.
  const descriptor = openSync(onDisk(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** It takes 3 ms to load, which a save spends while git works. */
export const hashing = (): typeof Crypto => process.getBuiltinModule('node:crypto');

export const digestOf = (bytes: Uint8Array): string =>
  hashing().createHash('sha256').update(bytes).digest('hex');

/** The id that git would give these bytes, in a repository that has `commit`. */
export const blobIdOf = (bytes: Uint8Array, commit: string | null): string =>
  hashing()
    .createHash(commit?.length === 64 ? 'sha256' : 'sha1')
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest('hex');

/** What is at a path now. Only a file or link within the limit, and one that can be read, has `bytes`. */
export function presentFile(path: string): { stats: Stats; bytes?: Buffer } | undefined {
  const stats = statsOf(path);
  if (!stats) return undefined;
  try {
    const isReadable = hasContent(stats) && stats.size <= SAVE_LIMITS.file;
    return isReadable ? { stats, bytes: readContent(path, stats) } : { stats };
  } catch {
    return { stats };
  }
}

/** Whether `after` is an edit of `before`, and no other content: at least half of the lines are still there. */
export function isEditOf(before: Buffer, after: Buffer): boolean {
  const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1', 0, MIB).match(/\S.*/g) ?? [];
  const [old, kept] = [linesOf(before), new Set(linesOf(after))];
  return old.filter((line) => kept.has(line)).length * 2 >= old.length;
}
