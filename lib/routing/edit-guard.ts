import { type Checkout, checkoutHolding } from '../checkout/checkout.ts';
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

/** Objects to writes from the linked worktree `own` into another checkout of its project. Undefined lets them pass. */
export async function guardEdit(
  root: Root,
  own: Checkout,
  paths: readonly string[],
): Promise<EditVerdict | undefined> {
  const strays = paths.flatMap((path) => strayOf(own, realPath(path)) ?? []);
  if (strays.length === 0) return undefined;
  // Settings, globs and git are slow to load, and the usual edit needs none of them.
  const { judgeStrayEdits } = await import('./stray-edits.ts');
  return judgeStrayEdits(root, own.path, strays);
}
