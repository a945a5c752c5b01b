import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type Checkout, checkoutAt } from '../checkout/checkout.ts';
import { repositoryState } from '../checkout/project.ts';
import { type Root, statePath } from '../store/root.ts';

/** What one search covers: a checkout, or a plain folder. */
export interface Tree {
  root: Root;
  path: string;
  checkout: Checkout | undefined;
  /** Its name in the index, which a move of the project or of the worktree does not change. */
  key: string;
  indexFile: string;
}

const INDEX_NAME = 'code-index.sqlite3';

export const indexedProjectsFolder = (root: Root): string => statePath(root, 'code_index');

/** The root's folder for one project. It is named by inode, so that it is still found after a move. */
export function projectFolder(root: Root, path: string): string {
  const { dev, ino } = statSync(path, { bigint: true });
  return join(indexedProjectsFolder(root), `${dev}-${ino}`);
}

/** `path` is the real path of a checkout's top, or of a plain folder. */
export function treeAt(root: Root, path: string): Tree {
  const checkout = checkoutAt(path);
  const key = (checkout && relative(checkout.commonDir, checkout.gitDir)) || '.';
  const folder = checkout ? repositoryState(checkout.commonDir) : projectFolder(root, path);
  return { root, path, checkout, key, indexFile: join(folder, INDEX_NAME) };
}
