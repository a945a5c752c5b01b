// What a session is told when its worktree has gone from under it.
import { type Checkout, checkoutAt } from '../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../checkout/git.ts';
import { branchOf } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import type { BoundWorktree } from '../store/bindings.ts';
import type { Root } from '../store/root.ts';
import { namesIn } from '../system/files.ts';
import { shellCommand, shellWord } from '../system/text.ts';
import type { CheckoutChange } from './call.ts';
import { isFileChange } from './changes.ts';
import { hasUncommittedWork } from './checkout-state.ts';
import type { Claim } from './claim.ts';

/** Whether a change is made in the folder of a former worktree, which git now takes for a part of the checkout around it. */
export function isInRemains(folder: string, { effect, checkout }: CheckoutChange): boolean {
  if (!contains(checkout.path, folder) || checkoutAt(folder)) return false;
  if (effect.kind === 'git')
    return (
      contains(folder, effect.folder) && !['remove-worktree', 'move-branch'].includes(effect.action.type)
    );
  return isFileChange(effect) && effect.kind !== 'delete' && contains(folder, effect.path);
}

interface BranchState {
  isLocal: boolean;
  /** The checkout that has it, or is still listed with it. */
  holder: string | undefined;
  /** How many remotes have it. */
  remotes: number;
}

async function stateOf(root: Root, project: string, branch: string): Promise<BranchState> {
  const local = `refs/heads/${branch}`;
  const args = ['for-each-ref', '--format=%(refname) %(worktreepath)', local, `refs/remotes/*/${branch}`];
  const lines = (await gitTextAsync(placeAt(root, project), args)).split('\n');
  const found = lines.find((line) => `${line} `.startsWith(`${local} `));
  return {
    isLocal: found !== undefined,
    holder: found?.slice(local.length + 1) || undefined,
    remotes: lines.filter((line) => line.startsWith('refs/remotes/')).length,
  };
}

/** The way back to the session's branch. A command is offered only where git would take it, and no work is in its way. */
async function wayBack(root: Root, { project, worktree }: Claim, folder: string): Promise<string> {
  const branch = worktree?.branch;
  if (branch === undefined) return '';
  const { isLocal, holder, remotes } = await stateOf(root, project, branch);
  if (!isLocal && remotes === 0) return ' This repository does not have that branch.';
  if (holder !== undefined && holder !== folder) return ` That branch is checked out in ${holder}.`;
  if (!isLocal && remotes > 1) return '';
  const git = (...args: string[]): string => shellCommand(['git', '-C', project, ...args]);
  const main = folder === project ? checkoutAt(project) : undefined;
  if (main)
    return (await hasUncommittedWork(root, main))
      ? ''
      : `\nTo go on with its branch: ${git('switch', branch)}`;
  if (namesIn(folder).length > 0) return '';
  const add = git('worktree', 'add', ...(holder ? ['--force'] : []), folder, branch);
  return `\nTo make it again, with what was committed there: ${add}`;
}

/** A refusal stands even if git cannot be asked for advice. */
const adviceFor = (root: Root, claim: Claim, folder: string): Promise<string> =>
  wayBack(root, claim, folder).catch(() => '');

/** An import binds a session of the main checkout to the project itself, if its branch is not the one checked out. */
export async function describeGone(
  root: Root,
  claim: Claim,
  { path, branch }: BoundWorktree,
  main: Checkout,
): Promise<string> {
  const what =
    path === claim.project
      ? `This session worked on the branch ${branch}, which is not checked out: ${path} is on ${branchOf(main) ?? 'no branch'}, and this call would change it.`
      : `This session worked in the worktree ${path}${branch ? ` (branch ${branch})` : ''}, which is no longer there, and its work is not known to have landed. ` +
        `This call would change the main checkout, ${claim.project}.`;
  return what + (await adviceFor(root, claim, path));
}

export const describeRemains = async (
  root: Root,
  claim: Claim,
  folder: string,
  { checkout }: CheckoutChange,
): Promise<string> =>
  `This session's worktree ${folder} has been removed. That folder is no longer a checkout, so this call would ` +
  `change the one around it, ${checkout.path}.${await adviceFor(root, claim, folder)}\n` +
  `To work in that checkout on purpose, use its own paths, and start a command with: cd ${shellWord(checkout.path)}`;
