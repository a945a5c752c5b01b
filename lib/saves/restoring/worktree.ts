// Makes a removed worktree again, as a save point has it.
import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkoutAt } from '../../checkout/checkout.ts';
import { commitNamed, gitLines, readingAt } from '../../checkout/git.ts';
import { listWorktrees } from '../../checkout/pointers.ts';
import type { Repository } from '../../checkout/project.ts';
import {
  findBranch,
  restoreDetached,
  restoreWorktree,
  reviveWorktree,
} from '../../checkout/restore-worktree.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { exists, namesIn, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { statsOf } from '../files.ts';
import { type History, isHeldBy } from '../history.ts';
import { onDisk } from '../names.ts';
import type { Point } from '../store.ts';
import { obstacleTo } from './write.ts';

interface Remaking {
  /** Where its HEAD is, as in "on the branch fix". */
  head: string;
  commit: string;
  make: () => void;
}

async function planHead(
  root: Root,
  repository: Repository,
  history: History,
  point: Point,
): Promise<Remaking> {
  const { path } = history;
  const git = readingAt(root, repository.path);
  const listed = listWorktrees(repository.commonDir).find((worktree) => worktree.path === path);
  const kept = listed && (await commitNamed(git, `worktrees/${listed.name}/HEAD`));
  if (listed && kept)
    return { head: 'as git still had it', commit: kept, make: () => reviveWorktree(root, listed) };
  const commit = point.head === null ? undefined : await commitNamed(git, point.head);
  if (commit === undefined) {
    throw new Refusal(
      `Cannot make ${path} again: git no longer has its commit. Its saved files can be written to a folder.`,
      suggest(root, 'restore', '--from', String(point.id), '--to', `${path}-saved`, '-C', repository.path),
    );
  }
  const place = { repository: repository.path, path };
  const detached = (why = ''): Remaking => ({
    head: `at ${commit.slice(0, 8)}${why}`,
    commit,
    make: () => restoreDetached(root, place, commit),
  });
  const { branch } = point;
  if (branch === null) return detached();
  const make = (): void => restoreWorktree(root, { ...place, branch, startPoint: commit });
  const tip = await commitNamed(git, `refs/heads/${branch}`);
  if (tip === undefined) return { head: `on the branch ${branch}, which had been deleted`, commit, make };
  const state = findBranch(root, repository.path, branch);
  if (state.kind === 'in-use') return detached(`, since the branch ${branch} is in use in ${state.path}`);
  // With nothing uncommitted, commits that came after the save point are what the worktree had.
  const hasWork = history.files.some(
    (file) => isHeldBy(point, file) && file.kind !== 'ignored' && file.kind !== 'enclosed',
  );
  const isAhead = async (): Promise<boolean> =>
    (await gitLines(git, ['rev-list', '-1', commit, `^${tip}`])).length === 0;
  if (tip === commit || (!hasWork && (await isAhead())))
    return { head: `on the branch ${branch}`, commit: tip, make };
  return detached(`, since the branch ${branch} has moved`);
}

export async function planRemaking(
  root: Root,
  repository: Repository,
  history: History,
  point: Point,
): Promise<Remaking> {
  const { path } = history;
  if (exists(join(path, '.git')) || statsOf(path)?.isDirectory() === false || realPath(path) !== path) {
    throw new Refusal(
      `Cannot make ${path} again: something else is there now. Its saved files can be written to a folder.`,
      suggest(root, 'restore', '--from', String(point.id), '--to', `${path}-saved`, '-C', repository.path),
    );
  }
  const plan = await planHead(root, repository, history, point);
  const make = (): void => {
    const wasEmpty = namesIn(path).length === 0;
    mkdirSync(dirname(path), { recursive: true });
    plan.make();
    if (!wasEmpty || plan.commit !== point.head || !checkoutAt(path)) return;
    // Git has only just put these there, and the worktree did not have them.
    for (const { path: file } of history.deletions.filter((version) => isHeldBy(point, version)))
      if (obstacleTo(path, file) === undefined) rmSync(onDisk(join(path, file)), { force: true });
  };
  return { ...plan, make };
}
