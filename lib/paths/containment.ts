import { join, resolve } from 'node:path';
import { isWindowsPath, portablePath } from './windows.ts';

const startsWithSegments = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);

/** Whether `path` is `folder` or lies under it, by whole segments. Both must be real paths already. */
export const contains = (folder: string, path: string): boolean =>
  isWindowsPath(folder)
    ? startsWithSegments(folder.toLowerCase(), portablePath(path).toLowerCase())
    : startsWithSegments(folder, path);

/** Narrows a search to some folders, if any are given. It ignores case, since a folder may have been respelled. */
export function mayLieIn(folders: string[] | undefined): (path: string) => boolean {
  const inLowerCase = folders?.map((folder) => folder.toLowerCase());
  return (path) => {
    const wanted = path.toLowerCase();
    return inLowerCase?.some((folder) => contains(folder, wanted)) ?? true;
  };
}

/** Where `path` would be if `from` were `to`. A path outside `from` stays as it is. */
export const repath = (path: string, from: string, to: string): string =>
  contains(from, path) ? join(to, portablePath(path).slice(from.length)) : path;

/** A path as typed (`~`, relative, a trailing slash) in absolute form. */
export function typedPath(typed: string, cwd: string, home: string): string {
  return resolve(cwd, typed === '~' || typed.startsWith('~/') ? home + typed.slice(1) : typed);
}
