import { join, resolve } from 'node:path';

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
