import * as v from 'valibot';
import { addUsualWorktree, makeBranch } from '../checkout/new-worktree.ts';
import {
  describeBranch,
  findBranch,
  removeUnusedWorktree,
  restoreWorktree,
  worktreeOf,
} from '../checkout/restore-worktree.ts';
import { absolutePath, defineWrite } from './write.ts';

const schema = v.object({
  repository: absolutePath,
  path: absolutePath,
  branch: v.string(),
  startPoint: v.optional(v.pipe(v.string(), v.startsWith('refs/remotes/'))),
});

/** Plan it for a branch that `findBranch` finds free, after `ensureFolder` for its parent. */
export const addWorktree = defineWrite('worktree', schema, {
  summary: ({ path, branch }) => `make the worktree ${path}, on ${branch}`,
  paths: ({ path }) => [path],
  reads: ({ repository }) => [repository],
  apply(recipe, { root, note }) {
    const { repository, path, branch } = recipe;
    const state =
      worktreeOf(recipe) || makeBranch(root, recipe) ? undefined : findBranch(root, repository, branch);
    if (state && state.kind !== 'free')
      return note(`Not made: the worktree ${path}, because ${describeBranch(branch, state)}.`);
    if (state?.startPoint === undefined) addUsualWorktree(root, recipe);
    restoreWorktree(root, recipe);
    if (!worktreeOf(recipe)) note(`Not made: the worktree ${path}, because another checkout is there.`);
  },
  undo(recipe, { root, note }) {
    if (!removeUnusedWorktree(root, recipe))
      note(`Left in place: the worktree ${recipe.path}, which is locked or has work or files of its own.`);
  },
});
