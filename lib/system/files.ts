import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { errorCode, unlessMissing } from './refusal.ts';

const UNRESOLVABLE = new Set(['ENOENT', 'ENOTDIR', 'EACCES', 'ENAMETOOLONG']);

/** The real path of something that need not exist. A dangling symlink is followed to where it points. */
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
