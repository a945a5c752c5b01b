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

const STATUS = ['status', '--porcelain', '-z', '--untracked-files=all', '--no-renames'];

/** A clone inside the checkout counts as one file, and a worktree as none. */
const filesIn = (checkout: Checkout, listed: string): UncommittedFile[] =>
  listed.split('\0').flatMap((line): UncommittedFile[] => {
    const [path, isNested] = [resolve(checkout.path, line.slice(3)), line.endsWith('/')];
    if (line === '' || (isNested && checkoutAt(path)?.commonDir === checkout.commonDir)) return [];
    if (line.startsWith('??'))
      return isFinderFile(path) ? [] : [{ path, kinds: [isNested ? 'nested' : 'untracked'] }];
    return [{ path, kinds: (['staged', 'modified'] as const).filter((_, column) => line[column] !== ' ') }];
  });

/** Pathspecs are relative to `folder`. */
export async function uncommittedFiles(
  root: Root,
  checkout: Checkout,
  { folder = checkout.path, pathspecs = [] }: { folder?: string; pathspecs?: string[] } = {},
): Promise<UncommittedFile[]> {
  // git refuses a pathspec that leads outside the checkout, and so would the command that has it.
  const options = { accept: pathspecs[0] ? [128] : [] };
  return filesIn(
    checkout,
    await gitTextAsync(readingAt(root, folder), [...STATUS, '--', ...pathspecs], options),
  );
}

/** In the order given. Node takes longer to start a process than git to look at a small checkout, so git starts them. */
export async function uncommittedInEach(root: Root, checkouts: Checkout[]): Promise<UncommittedFile[][]> {
  // From inside a worktree it would hand that one's GIT_DIR to them all.
  const listed = await gitTextAsync(
    readingAt(root, '/'),
    ['for-each-repo', '--config=rootbound.checkout', '--', ...STATUS, '--branch', '--no-ahead-behind'],
    { settings: checkouts.map(({ path }) => `rootbound.checkout=${path}`) },
  );
  const lists = listed.split(/(?<=^|\0)## [^\0]*\0/).slice(1);
  if (lists.length !== checkouts.length) throw new Error('git did not answer for each checkout.');
  return checkouts.map((checkout, index) => filesIn(checkout, lists[index] ?? ''));
}
