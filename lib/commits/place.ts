import { type Checkout, findCheckout } from '../checkout/checkout.ts';
import { WITHOUT_HOOK_VARIABLES } from '../checkout/git.ts';
import type { Root } from '../store/root.ts';
import { Refusal } from '../system/refusal.ts';
import type { GitPlace } from './git.ts';

/** A folder in which git answers for that folder, even if we were started by another repository's hook. */
export const placeAt = ({ env }: Root, cwd: string): GitPlace => ({
  cwd,
  env: { ...env, ...WITHOUT_HOOK_VARIABLES },
});

export function requireCheckout(cwd: string): Checkout {
  const checkout = findCheckout(cwd);
  if (!checkout) throw new Refusal(`${cwd} is not in a git repository. Change to one, or pass -C DIR.`);
  return checkout;
}
