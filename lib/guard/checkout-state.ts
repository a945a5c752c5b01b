// What the guard asks git about a checkout.
import { join, relative } from 'node:path';
import { type Checkout, findCheckout } from '../checkout/checkout.ts';
import { type GitPlace, gitTextAsync, placeAt } from '../checkout/git.ts';
import { readRootRef } from '../checkout/reftable.ts';
import type { Root } from '../store/root.ts';
import { exists } from '../system/files.ts';

/** The last two are there while a `pull --rebase` is stopped. */
const OPEN_MERGE = ['MERGE_HEAD', 'SQUASH_MSG', 'CHERRY_PICK_HEAD', 'rebase-merge', 'rebase-apply'];

/** git answers for this checkout even if `core.bare` or `core.worktree` has got into the shared config. */
function placeIn(root: Root, top: string): GitPlace {
  const { cwd, env } = placeAt(root, top);
  return { cwd, env: { ...env, GIT_WORK_TREE: top } };
}

export const hasOpenMerge = ({ gitDir }: Checkout): boolean =>
  OPEN_MERGE.some((name) => exists(join(gitDir, name))) ||
  readRootRef(gitDir, 'CHERRY_PICK_HEAD') !== undefined;

/** Whether a file conflicts in an unfinished merge, or did until it was staged. */
export async function isConflicted(root: Root, checkout: Checkout, file: string): Promise<boolean> {
  if (!hasOpenMerge(checkout)) return false;
  const args = ['ls-files', '--unmerged', '--resolve-undo', '-z'];
  return (await gitTextAsync(placeIn(root, checkout.path), args))
    .split('\0')
    .some((line) => line !== '' && join(checkout.path, line.slice(line.indexOf('\t') + 1)) === file);
}

export const hasUncommittedWork = async (root: Root, { path }: Checkout): Promise<boolean> =>
  (await gitTextAsync(placeIn(root, path), ['status', '--porcelain', '--untracked-files=normal'])) !== '';

/** Whether git could not bring back all that lies at these paths of a checkout. */
export async function holdsUnsavedFiles(root: Root, { path }: Checkout, paths: string[]): Promise<boolean> {
  const args = [
    '--literal-pathspecs',
    'status',
    '--porcelain',
    '--untracked-files=normal',
    '--ignored',
    '--',
    ...paths,
  ];
  return paths.length > 0 && (await gitTextAsync(placeIn(root, path), args)) !== '';
}

/** Those of the real paths that git ignores. It asks each one's nearest repository, which may be a submodule. */
export async function ignoredAmong(root: Root, paths: string[]): Promise<Set<string>> {
  const byCheckout = new Map<string, string[]>();
  for (const path of new Set(paths)) {
    const top = findCheckout(path)?.path;
    if (top === undefined || top === path) continue;
    if (!byCheckout.has(top)) byCheckout.set(top, []);
    byCheckout.get(top)?.push(`./${relative(top, path)}\0`);
  }
  const answers = [...byCheckout].map(async ([top, names]) => {
    const options = { input: names.join(''), accept: [1, 128] };
    const found = await gitTextAsync(placeIn(root, top), ['check-ignore', '-z', '--stdin'], options);
    return found.split('\0').flatMap((name) => (name ? join(top, name) : []));
  });
  return new Set((await Promise.all(answers)).flat());
}
