import type { Child } from './child.ts';
import type { Message } from './messages.ts';
import type { Peer } from './peer.ts';

/** A request of the client's that has not been answered yet. */
export interface PendingRequest {
  request: Message;
  cancellation: AbortController;
  /** Set once a child has the request, and so has to hear of a cancellation. */
  sentTo?: Peer;
}

export function sendTo({ peer }: Child, pending: PendingRequest): Promise<Message> {
  pending.sentTo = peer;
  return peer.request(pending.request, pending.cancellation.signal);
}
