// Who makes a call, as a hook reports it and as a server has routed it.
import type { EventSource } from '../agents/contract/events.ts';
import type { CallSource } from '../guard/call.ts';
import type { SessionRoot } from '../routing/session-root.ts';
import type { Confirm } from './objection.ts';

export function sourceOfEvent(event: EventSource & Pick<CallSource, 'callId'>): CallSource {
  const { caller, cwd, callId, canAsk, agent, client, install } = event;
  return { caller, cwd, callId, canAsk, hook: { agent, client, install } };
}

export const sourceOfRouted = (
  { caller, callerCheckout, callId }: SessionRoot,
  confirm: Confirm | undefined,
): CallSource => ({
  caller,
  cwd: callerCheckout,
  callId,
  canAsk: confirm !== undefined,
});
