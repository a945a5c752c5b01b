// Whether main has the work that was done in a worktree.
import type { Checkout } from '../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../checkout/git.ts';
import { branchOf, repositoryOf } from '../checkout/project.ts';
import type { BoundWorktree } from '../store/bindings.ts';
import type { Root } from '../store/root.ts';
import { hasUncommittedWork } from './checkout-state.ts';

const git = (root: Root, cwd: string, ...args: string[]): Promise<string> =>
  gitTextAsync(placeAt(root, cwd), args, { accept: [1, 128] });

const linesOf = (text: string): string[] => text.split('\n').filter(Boolean);

/** Whether the project's HEAD has a commit, equal patches, or the same content in each file that they changed. */
export async function hasLanded(root: Root, project: string, commit: string): Promise<boolean> {
  const base = await git(root, project, 'merge-base', 'HEAD', commit);
  if (base === commit || base === '') return base === commit;
  const changedSince = async (start: string): Promise<string[]> =>
    (await git(root, project, 'diff-tree', '-r', '--name-only', '-z', start, commit, '--'))
      .split('\0')
      .filter(Boolean);
  const differing = new Set(await changedSince('HEAD'));
  if (!(await changedSince(base)).some((file) => differing.has(file))) return true;
  return /^(- \w+\n?)+$/.test(await git(root, project, 'cherry', 'HEAD', commit));
}

/** A worktree's commit, if main has it already. No later landing of it is the work of a session that starts now. */
export async function landedHead(root: Root, checkout: Checkout): Promise<string | undefined> {
  const head = await git(root, checkout.path, 'rev-parse', '--quiet', '--verify', 'HEAD');
  return head && (await hasLanded(root, repositoryOf(checkout).path, head)) ? head : undefined;
}

/** A reflog's entries, the newest first, each as its commit, a space and its message. */
const reflogOf = async (root: Root, cwd: string, ref: string): Promise<string[]> =>
  linesOf(await git(root, cwd, 'log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', ref, '--'));

const MAKES_COMMIT =
  /^(\w+) (?:commit|cherry-pick|revert|am\b|[^:]*\((?:pick|continue|reword|squash|fixup)\))/;

const commitsMade = (reflog: string[]): string[] =>
  reflog.flatMap((entry) => MAKES_COMMIT.exec(entry)?.[1] ?? []);

async function haveLanded(root: Root, project: string, commits: string[]): Promise<boolean> {
  return (await Promise.all([...new Set(commits)].map((one) => hasLanded(root, project, one)))).every(
    Boolean,
  );
}

async function hasStashedWork(root: Root, checkout: Checkout, reflog: string[]): Promise<boolean> {
  const left = reflog.flatMap((entry) => / checkout: moving from (\S+) /.exec(entry)?.[1] ?? []);
  const branches = new Set([branchOf(checkout) ?? '(no branch)', ...left]);
  const entries = await reflogOf(root, checkout.path, 'refs/stash');
  return entries.some((entry) => branches.has(/^\w+ (?:WIP on|On) ([^:]+):/.exec(entry)?.[1] ?? ''));
}

/** A worktree that is clean and at main's commit may only have put its work aside, so its last commit counts too. */
export async function hasWorktreeLanded(
  root: Root,
  project: string,
  checkout: Checkout,
  { heldAt }: BoundWorktree,
): Promise<boolean> {
  const head = await git(root, checkout.path, 'rev-parse', '--quiet', '--verify', 'HEAD');
  if (!head || head === heldAt || (await hasUncommittedWork(root, checkout))) return false;
  const reflog = await reflogOf(root, checkout.path, 'HEAD');
  const made = commitsMade(reflog);
  const [last] = made;
  if (last === undefined || last === heldAt || (await hasStashedWork(root, checkout, reflog))) return false;
  const tips = linesOf(await git(root, project, 'for-each-ref', '--format=%(objectname)', 'refs/heads'));
  return haveLanded(root, project, [head, last, ...tips.filter((tip) => made.includes(tip))]);
}

/** For a worktree that is gone. Of a branch that is gone too, only a merge that names it can tell. */
export async function hasBranchLanded(root: Root, project: string, branch: string): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  const tip = await git(root, project, 'rev-parse', '--quiet', '--verify', ref);
  if (tip) return commitsMade(await reflogOf(root, project, ref)).length > 0 && hasLanded(root, project, tip);
  const merges = await git(
    root,
    project,
    'log',
    '--merges',
    '--max-count=100',
    '--no-show-signature',
    '--format=%s',
  );
  return (
    (await reflogOf(root, project, 'HEAD')).some((entry) => entry.includes(` merge ${branch}: `)) ||
    linesOf(merges).some((subject) => subject.includes(`'${branch}'`) || subject.endsWith(`/${branch}`))
  );
}
