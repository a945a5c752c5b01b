// What becomes of an objection that rests on a binding alone.
import type { Objection } from '../agents/contract/events.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../checkout/git.ts';
import { callerName } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { endBinding, type OwnWorktree } from './binding.ts';
import { hasUncommittedWork } from './checkout-state.ts';

type Held = NonNullable<OwnWorktree['held']>;

/** Whether main has the worktree's commits, equal patches, or the same content in each file that they changed. */
async function hasLanded(root: Root, checkout: Checkout, { project, worktree }: Held): Promise<boolean> {
  const git = (cwd: string, ...args: string[]): Promise<string> =>
    gitTextAsync(placeAt(root, cwd), args, { accept: [1, 128] });
  const [ours, theirs] = await Promise.all(
    [checkout.path, project].map((cwd) => git(cwd, 'rev-parse', '--quiet', '--verify', 'HEAD')),
  );
  if (!ours || !theirs || ours === worktree.heldAt || (await hasUncommittedWork(root, checkout)))
    return false;
  const base = await git(project, 'merge-base', theirs, ours);
  if (base === ours || base === '') return base === ours;
  const changedSince = async (commit: string): Promise<string[]> =>
    (await git(project, 'diff-tree', '-r', '--name-only', '-z', commit, ours)).split('\0').filter(Boolean);
  const differing = new Set(await changedSince(theirs));
  if (!(await changedSince(base)).some((file) => differing.has(file))) return true;
  return /^(- \w+\n?)+$/.test(await git(project, 'cherry', theirs, ours));
}

/** The ways on for a session that stands outside the worktree to which it is bound. */
export function waysOn(root: Root, { caller, project, worktree }: Held): string {
  const bind = suggest(root, 'bind', project, '--session', callerName(caller) ?? '');
  const resume = suggest(root, 'resume', caller.sessionId);
  const mayResume = worktree.origin === 'worktree' && caller.agentId === undefined;
  return [
    ...(mayResume ? [`To go on in the worktree, the user can quit and run: ${resume}`] : []),
    `If the user wants it to work in ${project} instead: ${bind}`,
  ].join('\n');
}

/** Drops the objection, and the binding, if the session's work has landed. Else it adds the ways on. */
export async function holdOrFree(
  root: Root,
  checkout: Checkout,
  held: Held,
  objection: Objection,
): Promise<Objection | undefined> {
  const cameFromMain = held.worktree.origin === 'main';
  if (cameFromMain && (await hasLanded(root, checkout, held))) {
    await endBinding(root, held.caller, held.project);
    return undefined;
  }
  const why = cameFromMain
    ? 'It is bound to that worktree until the work there is committed and merged.'
    : 'It was started in a worktree, and stays bound wherever it stands or is resumed.';
  return { ...objection, reason: [objection.reason, why, waysOn(root, held)].join('\n') };
}
