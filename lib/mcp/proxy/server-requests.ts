import { describeError } from '../../system/refusal.ts';
import type { Child } from './child.ts';
import type { Conversation } from './conversation.ts';
import type { ServerCommand } from './launch.ts';
import { amend, compose, failureOf, fieldsOf, kindOf, type Message, paramsOf } from './messages.ts';
import type { Peer } from './peer.ts';
import { rootsFor } from './roots.ts';

interface OpenRequest {
  child: Child;
  id: unknown;
  progressToken: unknown;
}

/** Carries what children say to the client. Each numbers its requests from zero, so they get ids of ours. */
export class ServerRequests {
  readonly #open = new Map<unknown, OpenRequest>();
  readonly #client: Peer;
  readonly #conversation: Conversation;
  readonly #server: ServerCommand;

  constructor(client: Peer, conversation: Conversation, server: ServerCommand) {
    this.#client = client;
    this.#conversation = conversation;
    this.#server = server;
  }

  fromChild(child: Child, message: Message): void {
    const { method } = message.body;
    if (kindOf(message) === 'request') {
      const answered = this.#relay(child, message);
      if (method === 'roots/list') this.#conversation.rootsAnswers.set(child, answered);
    } else if (method === 'notifications/cancelled') {
      const { requestId } = paramsOf(message);
      const [id] = [...this.#open].find(([, open]) => open.child === child && open.id === requestId) ?? [];
      if (this.#open.delete(id)) this.#client.send(amend(message, ['params', 'requestId'], id));
    } else this.#client.send(message);
  }

  /** Hands on the client's progress with a child's request. False if it is about no such request. */
  progress(message: Message): boolean {
    const open = this.#open.get(paramsOf(message).progressToken);
    open?.child.peer.send(amend(message, ['params', 'progressToken'], open.progressToken));
    return open !== undefined;
  }

  /** Tells the client that nobody waits for its answers to this child any more. */
  withdraw(child: Child): void {
    for (const [requestId, open] of this.#open) {
      if (open.child !== child) continue;
      this.#open.delete(requestId);
      this.#client.send(compose({ method: 'notifications/cancelled', params: { requestId } }));
    }
  }

  async #relay(child: Child, request: Message): Promise<void> {
    const id = this.#client.newId();
    const { progressToken } = fieldsOf(paramsOf(request)._meta);
    let outgoing = amend(request, ['id'], id);
    if (progressToken !== undefined) outgoing = amend(outgoing, ['params', '_meta', 'progressToken'], id);
    this.#open.set(id, { child, id: request.body.id, progressToken });
    try {
      let answer = await this.#client.request(outgoing);
      if (request.body.method === 'roots/list') answer = rootsFor(answer, child.checkout, this.#server);
      child.peer.send(amend(answer, ['id'], request.body.id));
    } catch (error) {
      child.peer.send(failureOf(request, describeError(error)));
    } finally {
      this.#open.delete(id);
    }
  }
}
