import type { Objection } from '../agents/contract/events.ts';
import { checkoutHolding } from '../checkout/checkout.ts';
import { bindTo, type OwnWorktree, ownWorktree } from '../routing/binding.ts';
import { guardEdit } from '../routing/edit-guard.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';

/** Applies the rules of bindings to a guard's answer. `changesOwn` says whether the call changes `own`. */
export async function applyBinding(
  root: Root,
  caller: Caller | undefined,
  { checkout, held }: OwnWorktree,
  objection: Objection | undefined,
  changesOwn: boolean,
): Promise<Objection | undefined> {
  if (held && objection)
    return (await import('../routing/held-session.ts')).holdOrFree(root, checkout, held, objection);
  if (caller && !held && changesOwn && objection?.decision !== 'deny') await bindTo(root, caller, checkout);
  return objection;
}

/**
 * Objects when a caller in a linked worktree is about to write into another checkout of the same project.
 * `cwd` and `paths` are absolute. Undefined lets the write pass. Every entrance asks here.
 * With a `caller`, a write in its own worktree binds it, and the guard then holds in the main checkout too.
 */
export async function judgeWrite(
  root: Root,
  cwd: string,
  paths: readonly string[],
  caller?: Caller,
): Promise<Objection | undefined> {
  const own = await ownWorktree(root, cwd, caller);
  if (!own) return undefined;
  const { commonDir, path: top } = own.checkout;
  const outside = paths.filter((path) => checkoutHolding(commonDir, path)?.path !== top);
  const objection = await guardEdit(root, own.checkout, outside);
  return applyBinding(root, caller, own, objection, outside.length < paths.length);
}

/** What `judgeWrite` would object to, for a call that may only be a look, and so binds nothing. */
export async function previewWrite(
  root: Root,
  cwd: string,
  paths: readonly string[],
  caller?: Caller,
): Promise<Objection | undefined> {
  const own = await ownWorktree(root, cwd, caller);
  return own && applyBinding(root, caller, own, await guardEdit(root, own.checkout, paths), false);
}
