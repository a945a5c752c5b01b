import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { errorCode, unlessMissing } from './refusal.ts';

const UNRESOLVABLE = new Set(['ENOENT', 'ENOTDIR', 'EACCES', 'ENAMETOOLONG']);

/** Names with the same result may be one name on a volume that ignores case and Unicode form. */
export const folded = (name: string): string => name.normalize().toLowerCase();

/**
 * The real path of something that need not exist. A dangling symlink is followed to where it points.
 * On macOS it has each name as the disk spells it, so two real paths are equal if they lead to the same thing.
 */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!UNRESOLVABLE.has(errorCode(error) ?? '') || dirname(path) === path) throw error;
  }
  const parent = realPath(dirname(path));
  const entry = join(parent, basename(path));
  let target;
  try {
    target = readlinkSync(entry);
  } catch {
    return entry;
  }
  return realPath(isAbsolute(target) ? target : `${parent}/${target}`);
}

/** True for a dangling symlink too, since it is in the way of a write. */
export const exists = (path: string): boolean =>
  unlessMissing(() => lstatSync(path, { throwIfNoEntry: false })) !== undefined;

export const isFolder = (path: string): boolean =>
  unlessMissing(() => statSync(path, { throwIfNoEntry: false }))?.isDirectory() === true;

/** The names in a folder; none if it is missing. */
export const namesIn = (folder: string): string[] => unlessMissing(() => readdirSync(folder)) ?? [];

/** Whether a folder lists this entry in just this spelling. */
export const isListed = (path: string): boolean => namesIn(dirname(path)).includes(basename(path));

/** Whether two paths are one name in one folder. On a volume that ignores case they can be spelled differently. */
export function isSameEntry(path: string, other: string): boolean {
  if (folded(path) !== folded(other)) return false;
  const [own, twin] = [path, other].map((each) =>
    unlessMissing(() => lstatSync(each, { bigint: true, throwIfNoEntry: false })),
  );
  return own !== undefined && own.ino === twin?.ino && own.dev === twin.dev;
}

/** Whether a move would change only how an entry is spelled, as from `App` to `app` on macOS. */
export const isRespelling = (from: string, to: string): boolean => from !== to && isSameEntry(from, to);

/** Whether the volume of an entry that exists ignores case. */
export function ignoresCase(path: string): boolean {
  const flip = (letter: string): string => (letter < 'a' ? letter.toLowerCase() : letter.toUpperCase());
  return isRespelling(path.replace(/[a-z](?=[^a-z]*$)/i, flip), path);
}

/** Like `realPath`, but a symlink at the end is not followed: the entry that `rm` or `mv` would act on. */
export function realEntry(path: string): string {
  if (!unlessMissing(() => lstatSync(path, { throwIfNoEntry: false }))?.isSymbolicLink())
    return realPath(path);
  const entry = join(realPath(dirname(path)), basename(path));
  const listed = namesIn(dirname(entry)).map((name) => join(dirname(entry), name));
  return listed.includes(entry) ? entry : (listed.find((each) => isSameEntry(each, entry)) ?? entry);
}

/** Finder puts this file into each folder that it shows. It is nobody's work. */
export const isFinderFile = (path: string): boolean => basename(path) === '.DS_Store';
