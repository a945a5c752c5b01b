// The shell guard: objects to a command that provably changes a checkout other than the session's own.
import type { Checkout } from '../checkout/checkout.ts';
import type { EditVerdict } from '../routing/stray-edits.ts';
import type { Root } from '../store/root.ts';
import { type CheckoutChange, checkoutChanges } from './shell-changes.ts';

export interface GuardedCommand {
  command: string;
  /** The absolute folder in which it starts. */
  cwd: string;
  /** The linked worktree that the session belongs to. For a bound session it need not hold `cwd`. */
  own: Checkout;
}

export interface Inspection {
  /** Undefined lets the command pass. */
  objection: EditVerdict | undefined;
  /** Whether it is known to change the session's own worktree. Removing a worktree is no work in it. */
  changesOwn: boolean;
}

export async function inspectCommand(root: Root, call: GuardedCommand): Promise<Inspection> {
  const { cwd, own } = call;
  const isStray = ({ checkout }: CheckoutChange): boolean => checkout.path !== own.path;
  const changes = checkoutChanges(root, own, call.command, cwd);
  const changesOwn = changes.some((change) => !isStray(change) && !removesWorktree(change));
  const strays = changes.filter(isStray);
  if (strays.length === 0) return { objection: undefined, changesOwn };
  // Settings, globs and git are slow to load, and the usual command needs none of them.
  const { judgeStrayCommand } = await import('./shell-verdict.ts');
  const staysHome = (command: string): boolean => !checkoutChanges(root, own, command, cwd).some(isStray);
  return { objection: await judgeStrayCommand(root, { ...call, strays, staysHome }), changesOwn };
}

const removesWorktree = ({ effect }: CheckoutChange): boolean =>
  effect.kind === 'git' && effect.action.type === 'remove-worktree';
