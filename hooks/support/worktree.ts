import { findOutermostCheckout } from '../../lib/checkout/checkout.ts';
import { refreshInBackground } from '../../lib/code/background.ts';
import { prepareCheckout } from '../../lib/install/git-hooks/prepare.ts';
import type { HookPart } from './run.ts';

/** A client may make a worktree without running git's hooks, so this does what post-checkout would. */
export const readyCheckout: HookPart = ({ root, event: { cwd, caller } }) => {
  const checkout = cwd.startsWith('/') ? findOutermostCheckout(cwd) : undefined;
  if (checkout?.kind === 'linked') refreshInBackground(root, checkout.path);
  // A subagent in the main checkout finds it as its session's start left it.
  if (checkout?.kind !== 'linked' && caller.agentId !== undefined) return {};
  const notes = prepareCheckout(root, cwd);
  return { notice: notes.map((note) => `rootbound: ${note}`).join('\n') || undefined };
};
