// What a caller is told when its call is not run.
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { isRunning } from '../system/process.ts';
import { describeError, Refusal } from '../system/refusal.ts';
import type { Slot } from './slot.ts';

/** Whether a live process still waits for this slot's outcome. */
export const isUnderway = ({ state, pending, owner }: Slot): boolean =>
  state === 'consumed' && pending === 1 && owner !== null && isRunning(owner);

export const startedAt = ({ consumedAt }: Slot): string =>
  new Date(consumedAt).toISOString().replace(/\.\d+/, '');

export const howToSettle = (root: Root, { slot }: Pick<Slot, 'slot'>): string =>
  [
    'Check by hand whether it took effect. If it did:',
    `  ${suggest(root, 'slots', 'settle', slot)}`,
    'If it did not:',
    `  ${suggest(root, 'slots', 'release', slot)}`,
  ].join('\n');

export function duplicate(root: Root, earlier: Slot): Refusal {
  const lead = `UNKNOWN: this call already consumed the slot ${earlier.slot} at ${startedAt(earlier)}, and is not run again.`;
  if (earlier.state === 'acknowledged') return new Refusal(`${lead} That attempt finished.`);
  if (isUnderway(earlier)) return new Refusal(`${lead} That attempt is still running.`);
  return new Refusal(`${lead} That attempt never reported back. ${howToSettle(root, earlier)}`);
}

export const uncommitted = (error: unknown): Refusal =>
  new Refusal(
    `UNKNOWN: the call's slot could not be committed, so the call was not run. ${describeError(error)}`,
  );

/** For a new call with the same input as an UNKNOWN one. */
export function held(root: Root, twin: Slot): Refusal {
  const lead = `The same ${twin.tool} call was started in this checkout at ${startedAt(twin)}`;
  return new Refusal(
    isUnderway(twin)
      ? `${lead} and is still running, so its outcome is UNKNOWN (slot ${twin.slot}). Wait for it to end.`
      : `${lead}, and its outcome is UNKNOWN. Running it again may repeat its effect. ${howToSettle(root, twin)}`,
  );
}
