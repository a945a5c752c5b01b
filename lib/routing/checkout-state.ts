// What the guards ask git about a checkout.
import { join } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../checkout/git.ts';
import type { Root } from '../store/root.ts';
import { exists } from '../system/files.ts';

export const hasOpenMerge = ({ gitDir }: Checkout): boolean =>
  ['MERGE_HEAD', 'SQUASH_MSG', 'CHERRY_PICK_HEAD'].some((name) => exists(join(gitDir, name)));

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
