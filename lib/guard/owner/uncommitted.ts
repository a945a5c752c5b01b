// What is uncommitted in a checkout.
import { resolve } from 'node:path';
import { type Checkout, checkoutAt } from '../../checkout/checkout.ts';
import { gitTextAsync, readingAt } from '../../checkout/git.ts';
import type { FileKind } from '../../shell/effects.ts';
import type { Root } from '../../store/root.ts';
import { isFinderFile } from '../../system/files.ts';

export interface UncommittedFile {
  /** Absolute. */
  path: string;
  kinds: FileKind[];
}

/** Pathspecs are relative to `folder`. A clone inside the checkout counts as one file, and a worktree as none. */
export async function uncommittedFiles(
  root: Root,
  checkout: Checkout,
  { folder = checkout.path, pathspecs = [] }: { folder?: string; pathspecs?: string[] } = {},
): Promise<UncommittedFile[]> {
  const args = ['status', '--porcelain', '-z', '--untracked-files=all', '--no-renames', '--', ...pathspecs];
  // git refuses a pathspec that leads outside the checkout, and so would the command that has it.
  const listed = await gitTextAsync(readingAt(root, folder), args, { accept: pathspecs[0] ? [128] : [] });
  return listed.split('\0').flatMap((line): UncommittedFile[] => {
    const path = resolve(checkout.path, line.slice(3));
    const isWorktree = line.endsWith('/') && checkoutAt(path)?.commonDir === checkout.commonDir;
    if (line.startsWith('??'))
      return isWorktree || isFinderFile(path)
        ? []
        : [{ path, kinds: [line.endsWith('/') ? 'nested' : 'untracked'] }];
    const kinds = (['staged', 'modified'] as const).filter((_, column) => line[column] !== ' ');
    return line === '' ? [] : [{ path, kinds }];
  });
}
