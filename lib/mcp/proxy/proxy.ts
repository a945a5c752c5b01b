import type { Readable, Writable } from 'node:stream';
import { ProxiedCalls, type ToolLists } from '../../admission/proxied-calls.ts';
import type { Root } from '../../store/root.ts';
import { describeError, isRefusal, Refusal } from '../../system/refusal.ts';
import { shellCommand } from '../../system/text.ts';
import { type Child, startChild } from './child.ts';
import { Questions } from './client-questions.ts';
import { Conversation, within } from './conversation.ts';
import { Fallback } from './fallback.ts';
import { launchFor, type ServerCommand } from './launch.ts';
import { failureOf, kindOf, type Message, paramsOf } from './messages.ts';
import { Peer } from './peer.ts';
import type { PendingRequest } from './pending-request.ts';
import { Pool } from './pool.ts';
import { Requests } from './requests.ts';
import { ServerRequests } from './server-requests.ts';

export interface ProxyOptions {
  root: Root;
  server: ServerCommand;
  tools: ToolLists;
  maxChildren: number;
  idleMs: number;
  input: Readable;
  output: Writable;
  /** Where the children's standard error goes. */
  errors: Writable;
}

/** How long calls that are at work may take to finish once the client has closed its end. */
const SHUTDOWN_WAIT_MS = 10_000;

/** Such a request is answered only when its subscription ends. */
const isListening = ({ request }: PendingRequest): boolean => request.body.method === 'subscriptions/listen';

class Proxy {
  readonly #options: ProxyOptions;
  readonly #workspace: string;
  readonly #client: Peer;
  readonly #pool: Pool;
  readonly #requests: Requests;
  readonly #serverRequests: ServerRequests;
  readonly #pendingRequests = new Map<PendingRequest, Promise<void>>();

  constructor(options: ProxyOptions) {
    const { root, server, tools, output, maxChildren, idleMs } = options;
    const workspace = server.workspace?.path ?? server.cwd;
    const conversation = new Conversation();
    this.#options = options;
    this.#workspace = workspace;
    this.#client = new Peer(output);
    this.#serverRequests = new ServerRequests(this.#client, conversation, server);
    this.#pool = new Pool({
      workspace,
      maxChildren,
      idleMs,
      start: (checkout) => this.#start(checkout),
      prepare: (child) => conversation.replay(child),
      isWatched: (checkout) => [...conversation.subscriptions.values()].includes(checkout),
    });
    const name = shellCommand([server.command, ...server.args]);
    const admission = new ProxiedCalls(root, {
      name,
      cwd: server.cwd,
      workspace: server.workspace,
      ...tools,
    });
    const isRouted = server.workspace !== undefined;
    this.#requests = new Requests({
      root,
      workspace,
      isRouted,
      toolLists: tools,
      pool: this.#pool,
      fallback: new Fallback(this.#pool, server, workspace),
      server,
      questions: new Questions(this.#client, conversation),
      conversation,
      admission,
    });
  }

  async run(): Promise<void> {
    try {
      await this.#pool.use(this.#workspace, () => {});
      await this.#client.listen(this.#options.input, 'The client', (message) => this.#fromClient(message));
      this.#client.fail(new Refusal('The client has closed the connection.'));
      const atWork = [...this.#pendingRequests].filter(([pending]) => !isListening(pending));
      await within(SHUTDOWN_WAIT_MS, Promise.all(atWork.map(([, answered]) => answered)));
    } finally {
      await this.#pool.close();
    }
  }

  async #start(checkout: string): Promise<Child> {
    const { server, errors } = this.#options;
    const launch = await launchFor(server, checkout);
    const child = await startChild(checkout, launch, errors, (from, message) =>
      this.#fromChild(from, message),
    );
    void child.lost.then(() => this.#serverRequests.withdraw(child));
    return child;
  }

  #fromChild(child: Child, message: Message): void {
    if (message.body.method === 'notifications/tools/list_changed' && child.checkout === this.#workspace) {
      this.#requests.toolCalls.tools.forget();
    }
    // A server ends a subscription by cancelling the client's request.
    const ended =
      message.body.method === 'notifications/cancelled' &&
      [...this.#pendingRequests.keys()].find(
        (pending) =>
          isListening(pending) &&
          pending.sentTo === child.peer &&
          pending.request.body.id === paramsOf(message).requestId,
      );
    if (!ended)
      return this.#serverRequests.fromChild(child, this.#requests.toolCalls.tasks.fromChild(child, message));
    ended.cancellation.abort();
    this.#client.send(message);
  }

  #fromClient(message: Message): void {
    const { method } = message.body;
    if (kindOf(message) === 'request') {
      const pending = { request: message, cancellation: new AbortController() };
      this.#pendingRequests.set(pending, this.#answer(pending));
    } else if (method === 'notifications/cancelled') this.#cancel(message);
    else if (method !== 'notifications/progress' || !this.#serverRequests.progress(message)) {
      this.#pool.use(this.#workspace, ({ peer }) => peer.send(message)).catch(() => {});
      const isForAll = kindOf(message) === 'notification' && method !== 'notifications/initialized';
      if (isForAll) this.#pool.forEachOther(({ peer }) => peer.send(message));
    }
  }

  async #answer(pending: PendingRequest): Promise<void> {
    try {
      this.#client.send(await this.#requests.answer(pending));
    } catch (error) {
      if (pending.cancellation.signal.aborted) return;
      this.#client.send(failureOf(pending.request, describeError(error)));
      // A server that cannot get through its start ends the connection, as it would without the proxy.
      if (pending.request.body.method === 'initialize' && isRefusal(error))
        this.#options.input.destroy(error);
    } finally {
      this.#pendingRequests.delete(pending);
    }
  }

  #cancel(notice: Message): void {
    for (const { request, cancellation, sentTo } of this.#pendingRequests.keys()) {
      if (request.body.id !== paramsOf(notice).requestId) continue;
      sentTo?.send(notice);
      cancellation.abort();
    }
  }
}

/** Stands in for one stdio MCP server until the client closes its end, and then stops every child. */
export const runProxy = (options: ProxyOptions): Promise<void> => new Proxy(options).run();
