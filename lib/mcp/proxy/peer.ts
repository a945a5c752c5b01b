import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { describeSize, LIMITS } from '../../system/limits.ts';
import { Refusal } from '../../system/refusal.ts';
import { compose, type Fields, kindOf, type Message, parseMessages } from './messages.ts';

const NEWLINE = 0x0a;
const OWN_ID = 'rootbound-';

export async function* readLines(input: Readable, sender: string): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of input as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      if (size > LIMITS.mcpMessage) {
        throw new Refusal(
          `${sender} sent a message larger than the limit of ${describeSize(LIMITS.mcpMessage)}.`,
        );
      }
      if (newline !== -1) {
        const line = Buffer.concat(parts).toString();
        [parts, size] = [[], 0];
        yield line;
      }
      start = end + 1;
    }
  }
  if (size > 0) yield Buffer.concat(parts).toString();
}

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
