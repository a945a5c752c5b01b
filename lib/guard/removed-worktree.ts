// What a session is told when its worktree has gone from under it.
import { checkoutAt } from '../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../checkout/git.ts';
import { contains } from '../paths/containment.ts';
import type { BoundWorktree } from '../store/bindings.ts';
import type { Root } from '../store/root.ts';
import { namesIn } from '../system/files.ts';
import { shellCommand, shellWord } from '../system/text.ts';
import type { CheckoutChange } from './call.ts';
import { isFileChange } from './changes.ts';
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

/** The command is offered only where git would take it: the branch is there and free, and the folder is empty. */
async function remakeAdvice(root: Root, { project, worktree }: Claim, folder: string): Promise<string> {
  const branch = worktree?.branch;
  if (branch === undefined) return '';
  const args = ['for-each-ref', '--format=%(refname) %(worktreepath)', `refs/heads/${branch}`];
  const found = await gitTextAsync(placeAt(root, project), args, { accept: [128] });
  if (found === '') return ' Its branch is not here either.';
  const holder = found.slice(`refs/heads/${branch} `.length);
  if ((holder !== '' && holder !== folder) || namesIn(folder).length > 0) return '';
  const add = ['git', '-C', project, 'worktree', 'add', ...(holder ? ['--force'] : []), folder, branch];
  return `\nTo make it again, with what was committed there: ${shellCommand(add)}`;
}

/** An import binds a session of the main checkout to the project itself, if its branch is not the one checked out. */
export const describeGone = async (
  root: Root,
  claim: Claim,
  { path, branch }: BoundWorktree,
): Promise<string> =>
  path === claim.project
    ? `This session worked on the branch ${branch}, which is not checked out in ${path}. This call would change another branch.`
    : `This session worked in the worktree ${path}${branch ? ` (branch ${branch})` : ''}, which is no longer there, and its work is not known to have landed. ` +
      `This call would change the main checkout, ${claim.project}.${await remakeAdvice(root, claim, path)}`;

export const describeRemains = async (
  root: Root,
  claim: Claim,
  folder: string,
  { checkout }: CheckoutChange,
): Promise<string> =>
  `This session's worktree ${folder} has been removed. That folder is no longer a checkout, so this call would ` +
  `change the one around it, ${checkout.path}.${await remakeAdvice(root, claim, folder)}\n` +
  `To work in that checkout on purpose, use its own paths, and start a command with: cd ${shellWord(checkout.path)}`;
