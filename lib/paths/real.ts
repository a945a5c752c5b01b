import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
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

/** Whether `path` is `folder` or lies under it, by whole segments. Both must be real paths already. */
export const contains = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);

/** Where `path` would be if `from` were `to`. A path outside `from` stays as it is. */
export const repath = (path: string, from: string, to: string): string =>
  contains(from, path) ? join(to, path.slice(from.length)) : path;

/** A path as typed (`~`, relative, a trailing slash) in absolute form. */
export function typedPath(typed: string, cwd: string, home: string): string {
  return resolve(cwd, typed === '~' || typed.startsWith('~/') ? home + typed.slice(1) : typed);
}

/** True for a dangling symlink too, since it is in the way of a write. */
export const exists = (path: string): boolean =>
  unlessMissing(() => lstatSync(path, { throwIfNoEntry: false })) !== undefined;

export const isFolder = (path: string): boolean =>
  unlessMissing(() => statSync(path, { throwIfNoEntry: false }))?.isDirectory() === true;

/** The names in a folder; none if it is missing. */
export const namesIn = (folder: string): string[] => unlessMissing(() => readdirSync(folder)) ?? [];
