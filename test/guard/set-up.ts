import { threeCheckouts } from '../routing/calls.ts';
import { actAs } from '../support/callers.ts';
import { createSandbox } from '../support/sandbox.ts';

export function setUp(t, files = {}) {
  const box = createSandbox(t);
  return { box, ...threeCheckouts(box, files), session: actAs(box, 's1') };
}

/** The command that a refusal offers after these words. */
export const offered = (reason: string, after = 'You probably meant: ') =>
  reason.split(after)[1]?.split('\n')[0];
