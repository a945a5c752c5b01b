import { type Fields, fieldsOf, listOf, type Message, resultOf, statedIn } from './messages.ts';

/** What the server has declared about its tools. */
export class Tools {
  readonly #declared = new Map<unknown, Fields>();
  readonly #list: (params: Fields) => Promise<Message>;
  #listing: Promise<void> | undefined;

  constructor(list: (params: Fields) => Promise<Message>) {
    this.#list = list;
  }

  /** Takes note of an answer to `tools/list`. */
  learn(answer: Message): void {
    for (const tool of listOf(resultOf(answer).tools).map(fieldsOf)) this.#declared.set(tool.name, tool);
  }

  /** For when the server says that its tools have changed. */
  forget(): void {
    this.#declared.clear();
    this.#listing = undefined;
  }

  /** Empty for a tool that the server does not list. A client need not have listed them before it calls one. */
  async find(name: string, call: Message): Promise<Fields> {
    while (!this.#declared.has(name)) {
      const listing = (this.#listing ??= this.#listAll(call));
      try {
        await listing;
      } catch (error) {
        this.#listing = undefined;
        throw error;
      }
      if (listing === this.#listing) break;
    }
    return this.#declared.get(name) ?? {};
  }

  async #listAll(call: Message): Promise<void> {
    const seen = new Set<unknown>();
    for (let cursor: unknown; !seen.has(cursor);) {
      seen.add(cursor);
      const answer = await this.#list({ cursor, ...statedIn(call) });
      this.learn(answer);
      cursor = resultOf(answer).nextCursor ?? undefined;
    }
  }
}
