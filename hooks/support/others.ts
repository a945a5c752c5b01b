// The parts of hooks that tell a session of other sessions, and of other checkouts' code.
import type { HookEvent, HookReply } from '../../lib/agents/contract/events.ts';
import { agentNamed } from '../../lib/agents/index.ts';
import { type Checkout, findOutermostCheckout } from '../../lib/checkout/checkout.ts';
import { noticeOfCheckout } from '../../lib/guard/borrowed/notice.ts';
import { noticeOfNeighbours } from '../../lib/guard/owner/neighbours.ts';
import { recordClient } from '../../lib/sessions/client-records.ts';
import type { HookPart } from './run.ts';

const checkoutOf = ({ cwd }: HookEvent): Checkout | undefined =>
  cwd.startsWith('/') ? findOutermostCheckout(cwd) : undefined;

const toBoth = (text: string | undefined): HookReply => ({ notice: text, context: text });

export const noteClient: HookPart = ({ root, agent, event: { caller, client, cwd } }) => {
  if (client && agentNamed(agent).sessions.guessesLive) recordClient(root, caller.sessionId, client, cwd);
};

export const reportNeighbours: HookPart = ({ root, event }) => {
  const checkout = checkoutOf(event);
  return toBoth(checkout && noticeOfNeighbours(root, event, checkout));
};

export const reportBorrowedCode: HookPart = async ({ root, event }) => {
  const checkout = checkoutOf(event);
  // A subagent in the main checkout finds it as its session's start did.
  const isKnown = checkout?.kind !== 'linked' && event.caller.agentId !== undefined;
  return toBoth(checkout && !isKnown ? await noticeOfCheckout(root, event, checkout) : undefined);
};
