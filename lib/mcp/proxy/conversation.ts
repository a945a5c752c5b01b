import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '../../system/refusal.ts';
import type { Child } from './child.ts';
import { compose, type Fields, fieldsOf, type Message, metaOf, PROTOCOL_KEY } from './messages.ts';

/** Gives undefined if the promise takes longer. The timer keeps no process alive. */
export const within = <T>(milliseconds: number, promise: Promise<T>): Promise<T | undefined> =>
  Promise.race([promise, delay(milliseconds, undefined, { ref: false })]);

const PING_WAIT_MS = 2000;
const ROOTS_SETTLE_MS = 100;

/** What the client has set up with its one server, and so every later child has to be told. */
export class Conversation {
  initialize: Fields | undefined;
  /** What a stateless client states with each request, in place of `initialize`. */
  stated: Fields | undefined;
  logging: Fields | undefined;
  /** The checkout that watches each resource. */
  readonly subscriptions = new Map<unknown, string>();
  /** The answer that each child is getting to its request for roots. */
  readonly rootsAnswers = new WeakMap<Child, Promise<unknown>>();

  capabilities(request: Message): Fields {
    return fieldsOf(metaOf(request)[`${PROTOCOL_KEY}clientCapabilities`] ?? this.initialize?.capabilities);
  }

  clientName(request: Message): unknown {
    return fieldsOf(metaOf(request)[`${PROTOCOL_KEY}clientInfo`] ?? this.initialize?.clientInfo).name;
  }

  /** Rejects if the child does not get through its start. */
  async replay(child: Child): Promise<void> {
    const { peer, checkout } = child;
    if (!this.initialize) {
      if (this.stated) await peer.ask('server/discover', this.stated);
      return;
    }
    const { error } = (await peer.ask('initialize', this.initialize)).body;
    if (error)
      throw new Refusal(`The server for ${checkout} would not start: ${String(fieldsOf(error).message)}`);
    peer.send(compose({ method: 'notifications/initialized' }));
    if (this.logging) await peer.ask('logging/setLevel', this.logging);
    for (const [uri, watcher] of this.subscriptions) {
      if (watcher === checkout) await peer.ask('resources/subscribe', { uri });
    }
    await this.#letSettle(child);
  }

  /**
   * A server may bind its port only once it is connected, and one that asks for roots at its start expects some time
   * before its first call. MCP has no signal for either.
   */
  async #letSettle(child: Child): Promise<void> {
    const ping = (): Promise<unknown> => within(PING_WAIT_MS, child.peer.ask('ping'));
    // The first may be answered in the same breath as `initialized`, before the server has acted on that.
    if (await ping()) await ping();
    const answer = this.rootsAnswers.get(child);
    if (!answer) return;
    await within(PING_WAIT_MS, answer);
    await ping();
    await delay(ROOTS_SETTLE_MS);
  }
}
