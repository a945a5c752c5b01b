import type { EventSource } from '../../agents/contract/events.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import type { Root } from '../../store/root.ts';
import { sessionsAtWork } from './at-work.ts';
import { markOnce } from './once.ts';
import { describeSession, listSome } from './wording.ts';

/** Tells a session, once, that others are at work in the checkout where it starts. */
export function noticeOfNeighbours(root: Root, event: EventSource, checkout: Checkout): string | undefined {
  const others = sessionsAtWork(root, checkout, event.caller.sessionId).filter((worker) =>
    [worker.checkout, ...worker.subagents.map((each) => each.isRunning && each.checkout)].some(
      (place) => place && place.path === checkout.path,
    ),
  );
  if (others.length === 0 || !markOnce(root, event, ['neighbours', checkout.path])) return undefined;
  return [
    `rootbound: ${others.length > 1 ? 'other sessions are' : 'another session is'} at work in ${checkout.path}: ${listSome(others.map(describeSession), 3)}.`,
    'Uncommitted changes that you did not make may be theirs. Name your own files when you add, commit, stash or restore.',
  ].join('\n');
}
