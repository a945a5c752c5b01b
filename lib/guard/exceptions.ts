// Which of a call's changes to other checkouts are let through.
import { resolve } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import type { FileChange, GitChange } from '../shell/effects.ts';
import type { Config } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { type Allowance, allowanceOf } from './allowance.ts';
import type { CheckoutChange } from './call.ts';
import { fileOf, isFileChange } from './changes.ts';
import { hasOpenMerge, hasUncommittedWork, ignoredAmong, isConflicted } from './checkout-state.ts';

interface Review {
  root: Root;
  isAllowed: Allowance;
  ignored: Set<string>;
  /** The changes that were let through so far. */
  passed: CheckoutChange[];
}

const didBefore = ({ passed }: Review, type: string, { path }: Checkout): boolean =>
  passed.some(
    ({ effect, checkout }) => checkout.path === path && effect.kind === 'git' && effect.action.type === type,
  );

async function passesFileChange(review: Review, change: FileChange, checkout: Checkout): Promise<boolean> {
  const { root, isAllowed, ignored } = review;
  const { kind, path } = change;
  if (isAllowed(fileOf(change), checkout) || (kind !== 'delete' && ignored.has(fileOf(change)))) return true;
  if (await isConflicted(root, checkout, path)) return true;
  const clearsUp =
    kind === 'delete' && path === checkout.path && didBefore(review, 'remove-worktree', checkout);
  return clearsUp && !(await hasUncommittedWork(root, checkout));
}

async function passesGitChange(review: Review, change: GitChange, checkout: Checkout): Promise<boolean> {
  const { action, folder, afterOpenMerge } = change;
  if (action.type === 'land' || review.isAllowed(checkout.path, checkout)) return true;
  if (action.type === 'remove-worktree')
    return !action.forced || !(await hasUncommittedWork(review.root, checkout));
  const isLanding = hasOpenMerge(checkout) || (afterOpenMerge && didBefore(review, 'land', checkout));
  if (action.type === 'commit') return isLanding;
  if (action.type !== 'change') return false;
  const allowsPaths = action.paths.every((typed) => review.isAllowed(resolve(folder, typed), checkout));
  return (action.resolves && isLanding) || (action.paths.length > 0 && allowsPaths);
}

/** The first of the changes for which there is no exception. */
export async function firstForbidden(
  root: Root,
  config: Config,
  strays: CheckoutChange[],
): Promise<CheckoutChange | undefined> {
  const written = strays.flatMap(({ effect }) =>
    isFileChange(effect) && effect.kind !== 'delete' ? fileOf(effect) : [],
  );
  // If git cannot answer, make no exception: the change itself is proven.
  const ignored = await ignoredAmong(root, written).catch(() => new Set<string>());
  const review: Review = { root, isAllowed: allowanceOf(root, config), ignored, passed: [] };
  for (const stray of strays) {
    const { effect, checkout } = stray;
    const passing =
      effect.kind === 'git'
        ? passesGitChange(review, effect, checkout)
        : !isFileChange(effect) || passesFileChange(review, effect, checkout);
    if (!(await Promise.resolve(passing).catch(() => false))) return stray;
    review.passed.push(stray);
  }
  return undefined;
}
