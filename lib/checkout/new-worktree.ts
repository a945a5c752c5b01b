// `git worktree add` reads every other worktree twice, so making hundreds takes quadratic time. For the usual
// repository, this writes the few files of gitrepository-layout(5) itself, and lets git do the rest.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { exists, namesIn } from '../system/files.ts';
import { type Checkout, checkoutAt } from './checkout.ts';
import { gitText, placeAt } from './git.ts';
import { type Caller, git, type WorktreeRecipe, worktreeOf } from './restore-worktree.ts';

/** With reftable, settings for each worktree, a sparse checkout or group rights, a new worktree needs more. */
const isUsual = ({ gitDir, commonDir }: Checkout): boolean =>
  !/\[extensions\]|sharedrepository/i.test(readFileSync(join(commonDir, 'config'), 'utf8')) &&
  !exists(join(gitDir, 'info/sparse-checkout'));

/** Makes a recipe's branch if only its start point exists, and returns whether it did. No worktree can have that one. */
export function makeBranch(caller: Caller, recipe: WorktreeRecipe): boolean {
  const { repository, path, branch, startPoint } = recipe;
  if (startPoint === undefined || exists(join(path, '.git'))) return false;
  const input = `refs/heads/${branch}\n${startPoint}\n`;
  const found = gitText(placeAt(caller, repository), ['cat-file', '--batch-check=%(objecttype)'], { input });
  if (!found.endsWith(' missing\ncommit')) return false;
  git(caller, repository, ['branch', '--quiet', branch, startPoint]);
  return true;
}

/** For a local branch that is free. It does nothing where git must decide, so call `restoreWorktree` after it. */
export function addUsualWorktree(caller: Caller, recipe: WorktreeRecipe): void {
  const { repository, path, branch } = recipe;
  const [main, name] = [checkoutAt(repository), basename(path)];
  if (!main || !/^\w[\w-]*$/.test(name) || !isUsual(main)) return;
  const gitDir = join(main.commonDir, 'worktrees', name);
  // `gitdir` is written last, so without it the folder is at most what a killed run has left.
  const isTaken = ['gitdir', 'index'].some((file) => exists(join(gitDir, file)));
  const isOurs = (file: string): boolean => file === '.git' && worktreeOf(recipe)?.gitDir === gitDir;
  if (isTaken || !namesIn(path).every(isOurs)) return;
  for (const folder of [gitDir, path]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(gitDir, 'locked'), 'initializing\n');
  writeFileSync(join(gitDir, 'commondir'), '../..\n');
  writeFileSync(join(gitDir, 'HEAD'), `ref: refs/heads/${branch}\n`);
  writeFileSync(join(path, '.git'), `gitdir: ${gitDir}\n`);
  writeFileSync(join(gitDir, 'gitdir'), `${join(path, '.git')}\n`);
  // Unlike `reset --hard`, this can overwrite no file, and leaves submodules empty as `git worktree add` does.
  git(caller, path, ['read-tree', '-m', '-u', '--no-recurse-submodules', 'HEAD']);
  rmSync(join(gitDir, 'locked'));
}
