import { isAbsolute } from 'node:path';
import { type Checkout, checkoutHolding } from '../checkout/checkout.ts';
import { errorCode } from '../system/refusal.ts';

/** The checkout of the workspace's project that holds a path from outside, which may be any text at all. */
export function projectCheckout({ commonDir }: Checkout, path: string | undefined): Checkout | undefined {
  if (path === undefined || !isAbsolute(path) || path.includes('\0')) return undefined;
  try {
    const checkout = checkoutHolding(commonDir, path);
    return checkout?.kind === 'bare' ? undefined : checkout;
  } catch (error) {
    if (errorCode(error) === 'ELOOP') return undefined;
    throw error;
  }
}
