// Makes a worktree again for a session that needs it. It fetches nothing and runs no hook.
import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeDurable } from '../system/durable.ts';
import type { Environment } from '../system/environment.ts';
import { exists, isFinderFile, namesIn } from '../system/files.ts';
import { type Checkout, checkoutAt } from './checkout.ts';
import { gitText, placeAt } from './git.ts';
import { type ListedWorktree, listWorktrees, readGitFile } from './pointers.ts';

export type Caller = { env: Environment };

interface WorktreePlace {
  repository: string;
  path: string;
}

/** `startPoint` is the remote-tracking branch, or the commit, to make `branch` from if there is no local one. */
export interface WorktreeRecipe extends WorktreePlace {
  branch: string;
  startPoint?: string | undefined;
}

export type BranchState =
  | { kind: 'free'; startPoint?: string }
  | { kind: 'gone' }
  /** That worktree's folder may be missing, while git still lists it. */
  | { kind: 'in-use'; path: string };

/** A branch may bring hooks of its own. The pointers are absolute, so that one can be put in another folder. */
const SETTINGS = ['core.hooksPath=/dev/null', 'worktree.useRelativePaths=false'];

export const git = (caller: Caller, cwd: string, args: string[], accept?: number[]): string =>
  gitText(placeAt(caller, cwd), args, { settings: SETTINGS, accept });

const checkOutMissing = (caller: Caller, path: string): string =>
  git(caller, path, ['checkout-index', '--all', '--quiet', '--index'], [1, 128]);

/** Tells whether a new worktree could have a branch, whose name may be any text. It asks git only once. */
export function branchFinder(caller: Caller, repository: string): (branch: string) => BranchState {
  const states = new Map<string, BranchState>();
  const format = '--format=%(refname)%00%(worktreepath)';
  const listed = git(caller, repository, ['for-each-ref', format, 'refs/heads', 'refs/remotes']);
  // git sorts them, so a local branch comes before its remote-tracking ones.
  for (const [name = '', path] of listed.split('\n').map((line) => line.split('\0'))) {
    const [, remote, branch] = /^refs\/(?:heads|remotes\/([^/]+))\/(.+)$/.exec(name) ?? [];
    if (branch === undefined || branch === 'HEAD' || branch.startsWith('-')) continue;
    const known = states.get(branch);
    if (remote === undefined) states.set(branch, path ? { kind: 'in-use', path } : { kind: 'free' });
    else if (!known || (remote === 'origin' && 'startPoint' in known))
      states.set(branch, { kind: 'free', startPoint: name });
  }
  return (branch) => states.get(branch) ?? { kind: 'gone' };
}

export const findBranch = (caller: Caller, repository: string, branch: string): BranchState =>
  branchFinder(caller, repository)(branch);

/** Why no worktree can be made on a branch, in a phrase. */
export const describeBranch = (branch: string, state: Exclude<BranchState, { kind: 'free' }>): string =>
  state.kind === 'gone' ? `the branch ${branch} is gone` : `the branch ${branch} is in use in ${state.path}`;

/** The repository's worktree at a recipe's path, if it is there. */
export function worktreeOf({ repository, path }: WorktreePlace): Checkout | undefined {
  const checkout = checkoutAt(path);
  const commonDir = checkoutAt(repository)?.commonDir ?? repository;
  return checkout?.kind === 'linked' && checkout.commonDir === commonDir ? checkout : undefined;
}

function add(caller: Caller, { repository, branch, startPoint }: WorktreeRecipe, ...words: string[]): void {
  // An earlier run may have made the branch.
  const hasLocal = git(caller, repository, ['for-each-ref', `refs/heads/${branch}`]) !== '';
  const source = startPoint && !hasLocal ? ['-b', branch, ...words, startPoint] : [...words, branch];
  git(caller, repository, ['worktree', 'add', '--quiet', ...source]);
}

/** git refuses a folder that holds anything, such as a cache that some tool has made since. */
function addAround(recipe: WorktreePlace, addAt: (...words: string[]) => void): void {
  const staging = mkdtempSync(join(dirname(recipe.path), '.rootbound-worktree-'));
  const path = join(staging, basename(recipe.path));
  try {
    addAt('--no-checkout', path);
    const { gitDir } = worktreeOf({ ...recipe, path }) as Checkout;
    writeDurable(join(gitDir, 'gitdir'), `${join(recipe.path, '.git')}\n`);
    renameSync(join(path, '.git'), join(recipe.path, '.git'));
  } finally {
    rmSync(staging, { recursive: true });
  }
}

function make(caller: Caller, recipe: WorktreePlace, addAt: (...words: string[]) => void): void {
  const { path } = recipe;
  if (!exists(join(path, '.git'))) {
    if (namesIn(path).length > 0) addAround(recipe, addAt);
    else addAt(path);
  }
  const gitDir = worktreeOf(recipe)?.gitDir;
  if (gitDir === undefined) return;
  if (exists(join(gitDir, 'index'))) {
    if (readGitFile(join(gitDir, 'locked')) === 'initializing') rmSync(join(gitDir, 'locked'));
    return;
  }
  // Only a `git worktree add` that was killed leaves these.
  if (readGitFile(join(gitDir, 'locked')) !== undefined)
    for (const name of ['index.lock', 'locked']) rmSync(join(gitDir, name), { force: true });
  git(caller, path, ['read-tree', 'HEAD']);
  checkOutMissing(caller, path);
}

/** Overwrites no file. Run again, it finishes a worktree whose files were not all checked out. */
export const restoreWorktree = (caller: Caller, recipe: WorktreeRecipe): void =>
  make(caller, recipe, (...words) => add(caller, recipe, ...words));

/** The same on no branch. */
export const restoreDetached = (caller: Caller, place: WorktreePlace, commit: string): void =>
  make(caller, place, (...words) =>
    git(caller, place.repository, ['worktree', 'add', '--quiet', '--detach', ...words, commit]),
  );

/** For a worktree whose folder was deleted while git still lists it. Its HEAD and its index are as they were. */
export function reviveWorktree(caller: Caller, { path, gitDir }: ListedWorktree): void {
  mkdirSync(path, { recursive: true });
  writeDurable(join(path, '.git'), `gitdir: ${gitDir}\n`, { mode: 0o644 });
  checkOutMissing(caller, path);
}

/** Removes the worktree and a branch that was made for it, unless they hold anything. Returns whether it is gone. */
export function removeUnusedWorktree(caller: Caller, recipe: WorktreeRecipe): boolean {
  const { repository, path, branch, startPoint } = recipe;
  const checkout = worktreeOf(recipe);
  if (checkout) {
    const isOnBranch = git(caller, path, ['branch', '--show-current']) === branch;
    // git would delete ignored files without a word, and `.env` is one.
    const changes = git(caller, path, ['status', '--porcelain', '-z', '--ignored', '--untracked-files=all']);
    const hasFiles = changes
      .split('\0')
      .some((line) => line !== '' && !isFinderFile(basename(line.slice(3))));
    const isLocked = listWorktrees(checkout.commonDir).some((each) => each.path === path && each.locked);
    if (!isOnBranch || hasFiles || isLocked) return false;
    git(caller, repository, ['worktree', 'remove', ...(changes === '' ? [] : ['--force']), path], [128]);
    if (worktreeOf(recipe)) return false;
  }
  if (startPoint === undefined) return true;
  const merged = git(
    caller,
    repository,
    ['for-each-ref', `--merged=${startPoint}`, `refs/heads/${branch}`],
    [128, 129],
  );
  if (merged !== '') git(caller, repository, ['branch', '--quiet', '-D', branch], [1]);
  return true;
}
