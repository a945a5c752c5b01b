import { callIdOf } from '../../routing/client.ts';
import { quickDigest } from '../../store/call-records.ts';
import type { Child } from './child.ts';
import { type Message, metaOf, paramsOf } from './messages.ts';
import type { Peer } from './peer.ts';

/** A request of the client's that has not been answered yet. */
export interface PendingRequest {
  request: Message;
  cancellation: AbortController;
  /** Set once a child has the request, and so has to hear of a cancellation. */
  sentTo?: Peer;
}

/** Identifies a request that is sent again, under a new id, with the input that its answer asked for. */
export function requestDigest(request: Message, requestState: unknown): string {
  const { name, uri, arguments: args } = paramsOf(request);
  return quickDigest([request.body.method, name, uri, args, callIdOf(metaOf(request)), requestState]);
}

export function sendTo({ peer }: Child, pending: PendingRequest): Promise<Message> {
  pending.sentTo = peer;
  return peer.request(pending.request, pending.cancellation.signal);
}
