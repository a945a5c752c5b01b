import { setImmediate } from 'node:timers/promises';

const TURN_MS = 15;

/** Await the result now and then in a long loop, and calls for other checkouts get their turn. */
export function pacer(): () => Promise<void> {
  let turnStarted = performance.now();
  return async () => {
    if (performance.now() - turnStarted < TURN_MS) return;
    await setImmediate();
    turnStarted = performance.now();
  };
}
