import { type Checkout, findCheckout } from '../checkout/checkout.ts';
import { Refusal } from '../system/refusal.ts';

export function requireCheckout(cwd: string): Checkout {
  const checkout = findCheckout(cwd);
  if (!checkout) throw new Refusal(`${cwd} is not in a git repository. Change to one, or pass -C DIR.`);
  return checkout;
}
