import { join, relative } from 'node:path';
import { type Checkout, checkoutAt } from '../checkout/checkout.ts';
import { repositoryState } from '../checkout/project.ts';
import { type Root, statePath } from '../store/root.ts';
import { folderIdentity } from '../system/folder-identity.ts';

/** What one search covers: a checkout, or a plain folder. */
export interface Tree {
  root: Root;
  path: string;
  checkout: Checkout | undefined;
  /** Its name in the index, which a move of the project or of the worktree does not change. */
  key: string;
  indexFile: string;
}

export const indexedProjectsFolder = (root: Root): string => statePath(root, 'code_index');

/** The root's folder for one project. It is named by inode, so that it is still found after a move. */
export function projectFolder(root: Root, path: string): string {
  const { device, inode } = folderIdentity(path);
  return join(indexedProjectsFolder(root), `${device}-${inode}`);
}

export function indexFileOf(root: Root, project: { path: string; commonDir?: string }): string {
  const { path, commonDir } = project;
  // rootbound puts no file among a user's own, so a plain folder's index is in the root.
  return join(commonDir ? repositoryState(commonDir) : projectFolder(root, path), 'code-index.sqlite3');
}

/** `path` is the real path of a checkout's top, or of a plain folder. */
export function treeAt(root: Root, path: string): Tree {
  const checkout = checkoutAt(path);
  const key = (checkout && relative(checkout.commonDir, checkout.gitDir)) || '.';
  return { root, path, checkout, key, indexFile: indexFileOf(root, checkout ?? { path }) };
}
