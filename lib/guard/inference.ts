// Which worktree a free caller has begun to work in.
import { basename, join } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { SOME_FILE } from '../shell/text.ts';
import type { Root } from '../store/root.ts';
import type { CheckoutChange } from './call.ts';
import { fileOf, isFileChange, removesCheckout } from './changes.ts';
import { ignoredAmong } from './checkout-state.ts';

/** Setting a worktree up or taking it down is no work in it, and neither is landing work in main. */
function mayBeWork(change: CheckoutChange): boolean {
  const { effect, checkout } = change;
  if (removesCheckout(change)) return false;
  if (effect.kind === 'git') return checkout.kind === 'linked' || effect.action.type !== 'land';
  return isFileChange(effect) && effect.kind !== 'make-folder' && !/^\.env($|\.)/.test(basename(effect.path));
}

/** A pattern such as `node_modules/` matches no link of that name, so a file in it is asked about too. */
const namesOf = ({ effect }: CheckoutChange): string[] =>
  isFileChange(effect)
    ? [fileOf(effect), ...(effect.kind === 'fill-folder' ? [] : [join(effect.path, SOME_FILE)])]
    : [];

/** The checkout of a call's last change to git's state, or to a file that git does not ignore. */
export async function lastWorkedIn(root: Root, changes: CheckoutChange[]): Promise<Checkout | undefined> {
  const work = changes.filter(mayBeWork);
  const ignored = await ignoredAmong(root, work.flatMap(namesOf));
  return work.findLast((change) => !namesOf(change).some((name) => ignored.has(name)))?.checkout;
}
