import { dirname, join, resolve } from 'node:path';
import { exists, folded, ignoresCase, realPath } from '../system/files.ts';
import { type Checkout, checkoutAt, findCheckout } from './checkout.ts';
import { listWorktrees, readCoreSetting, readGitFile } from './pointers.ts';
import { readRootRef } from './reftable.ts';

/** A repository's `path` is its main checkout or, in a bare layout, the folder that holds it. */
export interface Repository {
  kind: 'repository';
  path: string;
  commonDir: string;
}

export type Project = Repository | { kind: 'folder'; path: string };

export function repositoryOf({ kind, path, commonDir }: Checkout): Repository {
  if (kind === 'main') return { kind: 'repository', path, commonDir };
  // Only a submodule's config says where its main checkout is. In any other, that setting is an accident.
  const candidates = [readCoreSetting(commonDir, 'worktree') ?? [], dirname(commonDir)].flat();
  const main = candidates
    .map((folder) => realPath(resolve(commonDir, folder)))
    .find((folder) => checkoutAt(folder)?.gitDir === commonDir);
  return { kind: 'repository', path: main ?? commonDir, commonDir };
}

/** The project that an absolute path belongs to. */
export function findProject(path: string): Project {
  const checkout = findCheckout(path);
  return checkout ? repositoryOf(checkout) : { kind: 'folder', path: realPath(path) };
}

/** The checkouts that are there right now, the main one first. */
export function listCheckouts({ path, commonDir }: Repository): Checkout[] {
  return [path, ...listWorktrees(commonDir).map((worktree) => worktree.path)].flatMap((folder) => {
    const checkout = checkoutAt(folder);
    return checkout?.commonDir === commonDir && checkout.kind !== 'bare' ? [checkout] : [];
  });
}

/** Where rootbound keeps a repository's mark and code index. */
export const repositoryState = (commonDir: string): string => join(commonDir, 'rootbound');

/** Undefined if HEAD is detached. */
export function branchOf({ gitDir }: Checkout): string | undefined {
  const inFile = /^ref: (.+)$/.exec(readGitFile(join(gitDir, 'HEAD')) ?? '')?.[1];
  const ref = inFile === 'refs/heads/.invalid' ? readRootRef(gitDir, 'HEAD')?.target : inFile;
  return /^refs\/heads\/(.+)$/.exec(ref ?? '')?.[1];
}

/** A branch is a file, unless the repository has a reftable. So on a volume that ignores case, `Main` is `main`. */
export const isSameBranch = (commonDir: string, name: string | undefined, other: string): boolean =>
  name === other ||
  (name !== undefined &&
    folded(name) === folded(other) &&
    ignoresCase(join(commonDir, 'HEAD')) &&
    !exists(join(commonDir, 'reftable')));
