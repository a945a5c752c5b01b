import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { contains } from '../paths/containment.ts';
import { realPath } from '../system/files.ts';
import {
  commonDirOf,
  type ListedWorktree,
  listWorktrees,
  readBackPointer,
  readCoreSetting,
  readGitFile,
  readGitPointer,
} from './pointers.ts';

/** All paths are real. A `bare` one holds a bare repository, and no files of its own. */
export interface Checkout {
  kind: 'main' | 'linked' | 'bare';
  path: string;
  gitDir: string;
  commonDir: string;
}

export const distinctCheckouts = (checkouts: Checkout[]): Checkout[] => [
  ...new Map(checkouts.map((one) => [one.path, one])).values(),
];

function gitDirAt(folder: string): string | undefined {
  const dotGit = join(folder, '.git');
  if (!existsSync(dotGit)) return undefined;
  const gitDir = resolve(folder, readGitPointer(folder) ?? '.git');
  return existsSync(join(gitDir, 'HEAD')) ? realPath(gitDir) : undefined;
}

/** A value of git's config. */
export const isTrue = (value = 'false'): boolean => /^(true|yes|on|[1-9]\d*)$/i.test(value);

/**
 * `core.bare` can get into a main checkout's config by accident. That is a `.git` folder with an index, whose branch
 * no worktree has taken over, as one does when a clone is made bare on purpose.
 */
function isBare(gitDir: string): boolean {
  if (!isTrue(readCoreSetting(gitDir, 'bare'))) return false;
  if (basename(gitDir) !== '.git' || !existsSync(join(gitDir, 'index'))) return true;
  const head = readGitFile(join(gitDir, 'HEAD'));
  const isTakenBy = (worktree: ListedWorktree): boolean =>
    readGitFile(join(worktree.gitDir, 'HEAD')) === head;
  // With reftable every HEAD file holds the same stub.
  return /^ref: refs\/heads\/[^.]/.test(head ?? '') && listWorktrees(gitDir).some(isTakenBy);
}

/** The checkout whose top is exactly this real folder. */
export function checkoutAt(path: string): Checkout | undefined {
  const gitDir = gitDirAt(path);
  if (gitDir === undefined) return undefined;
  const commonDir = commonDirOf(gitDir);
  if (commonDir !== gitDir) return { kind: 'linked', path, gitDir, commonDir };
  return { kind: isBare(gitDir) ? 'bare' : 'main', path, gitDir, commonDir };
}

function bareRepositoryAt(path: string): Checkout | undefined {
  const found = path.endsWith('.git') && existsSync(join(path, 'HEAD')) && isBare(path);
  return found ? { kind: 'bare', path, gitDir: path, commonDir: path } : undefined;
}

/** The nearest checkout at or above an absolute path, which need not exist. It starts no git process. */
export function findCheckout(path: string): Checkout | undefined {
  for (let folder = realPath(path); ; folder = dirname(folder)) {
    const checkout = checkoutAt(folder) ?? bareRepositoryAt(folder);
    if (checkout || folder === dirname(folder)) return checkout;
  }
}

/** The checkout around a submodule's checkout. */
function superprojectOf(checkout: Checkout): Checkout | undefined {
  if (checkout.kind !== 'main' || !checkout.gitDir.includes('/modules/')) return undefined;
  const outer = findCheckout(dirname(checkout.path));
  return outer && contains(join(outer.gitDir, 'modules'), checkout.gitDir) ? outer : undefined;
}

/** Like `findCheckout`, but a submodule counts as part of the checkout around it. */
export function findOutermostCheckout(path: string): Checkout | undefined {
  let checkout = findCheckout(path);
  for (let outer = checkout; outer; outer = superprojectOf(outer)) checkout = outer;
  return checkout;
}

/** The worktree that this one was copied from. git would take the copy for it, and commit in its name. */
export function impersonatedBy(checkout: Checkout): string | undefined {
  const listed = checkout.kind === 'linked' ? readBackPointer(checkout.gitDir) : undefined;
  return listed !== undefined && listed !== checkout.path && gitDirAt(listed) === checkout.gitDir
    ? listed
    : undefined;
}

/** The checkout of one repository that holds an absolute path. A nested repository is foreign; a submodule is not. */
export function checkoutHolding(commonDir: string, path: string): Checkout | undefined {
  for (let checkout = findCheckout(path); checkout; checkout = superprojectOf(checkout)) {
    if (checkout.commonDir === commonDir) return impersonatedBy(checkout) ? undefined : checkout;
  }
  return undefined;
}
