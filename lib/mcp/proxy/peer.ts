import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { readLines } from '../lines.ts';
import { compose, type Fields, kindOf, type Message, parseMessages } from './messages.ts';

const OWN_ID = 'rootbound-';

/** One end of a stdio connection: the client, or a server. It pairs responses with the requests sent to it. */
export class Peer {
  readonly #output: Writable;
  readonly #waiting = new Map<unknown, { resolve(response: Message): void; reject(error: unknown): void }>();
  #lastId = 0;
  #failure: Error | undefined;

  constructor(output: Writable) {
    // A broken pipe shows as the end of the other stream, with a better message.
    this.#output = output.on('error', () => {});
  }

  /** Until the input ends, hands on every message that is not a response to a request of ours. */
  async listen(input: Readable, sender: string, handle: (message: Message) => void): Promise<void> {
    for await (const line of readLines(input, sender)) {
      for (const message of line.trim() === '' ? [] : parseMessages(line)) {
        const { id } = message.body;
        const waiter = kindOf(message) === 'response' ? this.#waiting.get(id) : undefined;
        if (waiter) this.#waiting.delete(id);
        if (waiter) waiter.resolve(message);
        else handle(message);
        // Lets this message get through its promises, so that the next cannot overtake it.
        await nextTurn();
      }
    }
  }

  send({ line }: Message): void {
    this.#output.write(`${line}\n`);
  }

  /** Sends a request under the id that it has. An answer that comes after `signal` is handed on like any message. */
  request(message: Message, signal?: AbortSignal): Promise<Message> {
    const { id } = message.body;
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      signal?.throwIfAborted();
      signal?.addEventListener('abort', () => this.#waiting.delete(id) && reject(signal.reason));
      this.#waiting.set(id, { resolve, reject });
      this.send(message);
    });
  }

  newId(): string {
    return `${OWN_ID}${++this.#lastId}`;
  }

  /** A request of the proxy's own. */
  ask(method: string, params?: Fields): Promise<Message> {
    return this.request(compose({ id: this.newId(), method, params }));
  }

  /** Fails the requests that wait for an answer, and all later ones. */
  fail(error: Error): void {
    this.#failure ??= error;
    for (const waiter of this.#waiting.values()) waiter.reject(this.#failure);
    this.#waiting.clear();
  }
}
