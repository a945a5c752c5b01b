// Makes one save point. A hook starts it when that would take too long to wait for.
import { checkoutAt } from '../checkout/checkout.ts';
import { attemptSave } from '../saves/making/attempt.ts';
import { BACKGROUND_PATIENCE_MS } from '../saves/making/background.ts';
import type { Occasion } from '../saves/making/save.ts';
import { readMakers } from '../saves/marks.ts';
import { openRoot } from '../store/root.ts';

const [path, top = '', json = '{}'] = process.argv.slice(2);
const [root, checkout, occasion] = [
  openRoot({ env: process.env, path }),
  checkoutAt(top),
  JSON.parse(json) as Occasion,
];
const makers = occasion.moment === 'prompt' ? undefined : readMakers(root, occasion.session ?? '');

if (checkout) void attemptSave(root, { ...occasion, checkout, makers, patienceMs: BACKGROUND_PATIENCE_MS });
