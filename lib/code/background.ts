import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Root } from '../store/root.ts';
import { isFolder, realPath } from '../system/files.ts';
import { packageFolder } from '../system/package.ts';
import { type Tree, treeAt } from './tree.ts';

/** Node's arguments for a refresh. It has a process of its own, which takes its memory with it when it ends. */
export const refreshArguments = ({ root, path }: Tree): string[] => [
  join(packageFolder, 'dist/workers/refresh-index.cjs'),
  root.path,
  path,
];

/** Starts a checkout's refresh and does not wait for it. In a project with no index it does nothing. */
export function refreshInBackground(root: Root, checkoutPath: string): void {
  if (!isFolder(checkoutPath)) return;
  const tree = treeAt(root, realPath(checkoutPath));
  if (!existsSync(tree.indexFile)) return;
  spawn(process.execPath, refreshArguments(tree), {
    cwd: '/',
    env: root.env,
    detached: true,
    stdio: 'ignore',
  })
    // The first search in this checkout tries again, and reports what went wrong.
    .on('error', () => {})
    .unref();
}
