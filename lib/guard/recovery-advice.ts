import { findOutermostCheckout } from '../checkout/checkout.ts';
import { callerName } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import type { Claim } from './claim.ts';

/** What the user can do about a firm binding, a line each. `cwd` is where the session stands. */
export function recoveryAdvice(root: Root, { holder, project, worktree, own }: Claim, cwd: string): string[] {
  const name = holder && callerName(holder);
  if (!holder || name === undefined) return [];
  const isAway = own !== undefined && findOutermostCheckout(cwd)?.path !== own.path;
  const mayResume = isAway && worktree?.origin === 'worktree' && holder.agentId === undefined;
  return [
    ...(mayResume
      ? [`To go on in the worktree, the user can quit and run: ${suggest(root, 'resume', name)}`]
      : []),
    `If the user wants to free it: ${suggest(root, 'bind', project, '--session', name)}`,
  ];
}
