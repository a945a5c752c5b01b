// What a copy of a tree leaves out, because it belongs to a process that works in the original.
import type { Stats } from 'node:fs';
import type { Subpath } from '../system/tree.ts';
import { gitFolderOf } from './git-folder.ts';

/** From the top of a git folder. In the copy such a lock would stop git for good. */
const GIT_LOCK =
  /^\/(index|[A-Z_]*HEAD|config(\.worktree)?|packed-refs|shallow|gc\.(pid|log)|objects\/maintenance|reftable\/tables\.list|(logs\/)?refs\/.+)\.lock$/s;

function isGitLock(top: string, subpath: Subpath): boolean {
  const folder = gitFolderOf(top, subpath);
  return folder !== undefined && GIT_LOCK.test(subpath.slice(folder.length));
}

/** A socket, or a lock of git's own. `top` is a whole tree, the original or its copy, which shows git's folders. */
export const isTransient = (top: string, subpath: Subpath, stats: Stats): boolean =>
  stats.isSocket() || (stats.isFile() && subpath.endsWith('.lock') && isGitLock(top, subpath));
