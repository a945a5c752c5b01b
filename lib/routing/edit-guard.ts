import { type Checkout, checkoutHolding, findCheckout, findOutermostCheckout } from '../checkout/checkout.ts';
import { contains } from '../paths/containment.ts';
import type { Root } from '../store/root.ts';
import { realPath } from '../system/files.ts';
import type { EditVerdict, StrayEdit } from './stray-edits.ts';

/** A real path as a stray edit, if it lies in a checkout of the project other than `own`. */
export function strayOf(own: Checkout, path: string): StrayEdit | undefined {
  const holder = checkoutHolding(own.commonDir, path);
  const isElsewhere = holder && holder.kind !== 'bare' && holder.path !== own.path;
  // All checkouts share the repository's own folder.
  return isElsewhere && !contains(own.commonDir, path) ? { path, checkout: holder.path } : undefined;
}

/**
 * Objects when a caller in a linked worktree is about to write into another checkout of the same project.
 * `cwd` and `paths` are absolute. Undefined lets the write pass.
 */
export async function guardEdit(
  root: Root,
  cwd: string,
  paths: readonly string[],
): Promise<EditVerdict | undefined> {
  // The usual edit, settled by one look instead of two.
  if (paths.every((path) => findCheckout(path)?.path === cwd)) return undefined;
  const own = findOutermostCheckout(cwd);
  if (own?.kind !== 'linked') return undefined;
  const strays = paths.flatMap((path) => strayOf(own, realPath(path)) ?? []);
  if (strays.length === 0) return undefined;
  // Settings, globs and git are slow to load, and the usual edit needs none of them.
  const { judgeStrayEdits } = await import('./stray-edits.ts');
  return judgeStrayEdits(root, own.path, strays);
}
