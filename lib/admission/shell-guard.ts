// The shell guard: objects to a command that provably changes a checkout other than the session's own.
import { type Checkout, findOutermostCheckout } from '../checkout/checkout.ts';
import type { EditVerdict } from '../routing/stray-edits.ts';
import type { Root } from '../store/root.ts';
import { type CheckoutChange, checkoutChanges } from './shell-changes.ts';

export interface GuardedCommand {
  command: string;
  /** The absolute folder in which it starts. */
  cwd: string;
  /** The checkout that the session belongs to. For a bound session it need not hold `cwd`. */
  own: Checkout;
}

/** Undefined lets the command pass. */
export async function guardCommand(root: Root, call: GuardedCommand): Promise<EditVerdict | undefined> {
  const { cwd, own } = call;
  if (own.kind !== 'linked') return undefined;
  const straysOf = (command: string): CheckoutChange[] =>
    checkoutChanges(root, own, command, cwd).filter(({ checkout }) => checkout.path !== own.path);
  const strays = straysOf(call.command);
  if (strays.length === 0) return undefined;
  // Settings, globs and git are slow to load, and the usual command needs none of them.
  const { judgeStrayCommand } = await import('./shell-verdict.ts');
  return judgeStrayCommand(root, { ...call, strays, staysHome: (command) => straysOf(command).length === 0 });
}

/** The checkouts of `cwd`'s project that a command is known to change. Removing a worktree is no work in it. */
export function checkoutsChangedBy(root: Root, command: string, cwd: string): Checkout[] {
  const member = findOutermostCheckout(cwd);
  const changes = (member ? checkoutChanges(root, member, command, cwd) : []).filter(
    ({ effect }) => effect.kind !== 'git' || effect.action.type !== 'remove-worktree',
  );
  return [...new Map(changes.map(({ checkout }) => [checkout.path, checkout])).values()];
}
