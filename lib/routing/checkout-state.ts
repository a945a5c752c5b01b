// What the guards ask git about a checkout.
import { join } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../checkout/git.ts';
import { readRootRef } from '../checkout/reftable.ts';
import type { Root } from '../store/root.ts';
import { exists } from '../system/files.ts';

/** The last two are there while a `pull --rebase` is stopped. */
const OPEN_MERGE = ['MERGE_HEAD', 'SQUASH_MSG', 'CHERRY_PICK_HEAD', 'rebase-merge', 'rebase-apply'];

export const hasOpenMerge = ({ gitDir }: Checkout): boolean =>
  OPEN_MERGE.some((name) => exists(join(gitDir, name))) ||
  readRootRef(gitDir, 'CHERRY_PICK_HEAD') !== undefined;

/** Whether a file conflicts in an unfinished merge, or did until it was staged. */
export async function isConflicted(root: Root, checkout: Checkout, file: string): Promise<boolean> {
  if (!hasOpenMerge(checkout)) return false;
  const args = ['ls-files', '--unmerged', '--resolve-undo', '-z'];
  return (await gitTextAsync(placeAt(root, checkout.path), args))
    .split('\0')
    .some((line) => line !== '' && join(checkout.path, line.slice(line.indexOf('\t') + 1)) === file);
}

export const hasUncommittedWork = async (root: Root, { path }: Checkout): Promise<boolean> =>
  (await gitTextAsync(placeAt(root, path), ['status', '--porcelain', '--untracked-files=normal'])) !== '';
