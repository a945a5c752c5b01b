// Reading trees whose names are bytes. A name need not be UTF-8, so paths below a top are kept as latin1.
import { constants, lstatSync, readdirSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { withFile } from './durable.ts';
import { unlessMissing } from './refusal.ts';

/** A path below a tree's top, one character for each byte: `/src/a.txt`, or empty for the top itself. */
export type Subpath = string;

export const pathIn = (top: string, subpath: Subpath): Buffer =>
  Buffer.concat([Buffer.from(top), Buffer.from(subpath, 'latin1')]);

export const parentOf = (subpath: Subpath): Subpath => subpath.slice(0, subpath.lastIndexOf('/'));

/** Undefined if nothing is there. A symlink is not followed. */
export const entryAt = (path: Buffer | string): Stats | undefined =>
  unlessMissing(() => lstatSync(path, { throwIfNoEntry: false }));

/** What is in a folder; nothing if it has gone. */
export const childrenOf = (top: string, folder: Subpath): Subpath[] =>
  (unlessMissing(() => readdirSync(pathIn(top, folder), 'latin1')) ?? []).map((name) => `${folder}/${name}`);

/** A tree's entries, each folder before what is in it. Those that vanish meanwhile are passed over. */
export function* walkTree(top: string, subpath: Subpath = ''): Generator<[Subpath, Stats]> {
  const stats = entryAt(pathIn(top, subpath));
  if (!stats) return;
  yield [subpath, stats];
  if (stats.isDirectory()) for (const child of childrenOf(top, subpath)) yield* walkTree(top, child);
}

const [ours, theirs] = [Buffer.allocUnsafeSlow(2 ** 18), Buffer.allocUnsafeSlow(2 ** 18)];

/** Whether `other`, from `otherStart` on, starts with all that `file` has from `start` on. */
export const startsWithFile = (
  other: Buffer | string,
  file: Buffer | string,
  start = 0,
  otherStart = 0,
): boolean =>
  unlessMissing(() =>
    withFile(file, 'r', (own) =>
      withFile(other, 'r', (twin) => {
        for (
          let at = 0, length;
          (length = readSync(own, ours, 0, ours.length, start + at)) > 0;
          at += length
        ) {
          const read = readSync(twin, theirs, 0, length, otherStart + at);
          if (!ours.subarray(0, length).equals(theirs.subarray(0, read))) return false;
        }
        return true;
      }),
    ),
  ) ?? false;

/** Whether two files have the same bytes, or two symlinks the same target. Sizes and times prove nothing. */
export function sameContent(path: Buffer | string, other: Buffer | string): boolean {
  const [own, twin] = [entryAt(path), entryAt(other)];
  if (!own || !twin || own.isDirectory() || (own.mode ^ twin.mode) & constants.S_IFMT) return false;
  if (own.isSymbolicLink())
    return unlessMissing(() => readlinkSync(path, 'latin1') === readlinkSync(other, 'latin1')) ?? false;
  // A pipe or a device has no content.
  return own.isFile() ? own.size === twin.size && startsWithFile(other, path) : own.rdev === twin.rdev;
}
