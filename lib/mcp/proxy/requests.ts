// Answering the client's requests, each from the child that it is meant for.
import type { ToolCall } from '../../routing/call-origin.ts';
import type { Conversation } from './conversation.ts';
import { amend, type Fields, fieldsOf, type Message, paramsOf, resultOf } from './messages.ts';
import type { Peer } from './peer.ts';
import type { Pool } from './pool.ts';
import { noteRepoRoot, showsOnlyStructured, widenOutputSchemas } from './repo-root-note.ts';
import type { Router } from './router.ts';
import { Tools } from './tools.ts';

/** A request of the client's that has not been answered yet. */
export interface Flight {
  request: Message;
  cancellation: AbortController;
  /** Set once a child has the request. */
  sentTo?: Peer;
}

const callOf = ({ name, arguments: args, _meta }: Fields): ToolCall => ({
  name: String(name),
  arguments: fieldsOf(args),
  _meta: fieldsOf(_meta),
});

/** Any tool can be sent to a checkout by `repo_root`, even one that would reject an argument it does not know. */
function withoutForeignArgument(request: Message, tool: Fields): Message {
  const { additionalProperties, properties } = fieldsOf(tool.inputSchema);
  const { repo_root: named, ...others } = fieldsOf(paramsOf(request).arguments);
  const isForeign = named !== undefined && additionalProperties === false && !fieldsOf(properties).repo_root;
  return isForeign ? amend(request, ['params', 'arguments'], others) : request;
}

export interface RequestsOptions {
  workspace: string;
  pool: Pool;
  conversation: Conversation;
  /** Undefined outside a repository. */
  router: Router | undefined;
}

export class Requests {
  readonly tools: Tools;
  readonly #options: RequestsOptions;
  /** The checkout of each task that runs outside the workspace. */
  readonly #tasks = new Map<unknown, { checkout: string; schema: Fields }>();

  constructor(options: RequestsOptions) {
    this.#options = options;
    this.tools = new Tools((params) =>
      options.pool.use(options.workspace, ({ peer }) => peer.ask('tools/list', params)),
    );
  }

  async answer(flight: Flight): Promise<Message> {
    const { workspace, conversation, pool } = this.#options;
    const params = paramsOf(flight.request);
    switch (flight.request.body.method) {
      case 'tools/call':
        return this.#callTool(flight);
      case 'tools/list':
        return this.#listTools(flight);
      case 'resources/read':
      case 'prompts/get':
        return this.#sendAndNote(flight, await this.#checkoutOf(flight), {});
      case 'resources/list':
      case 'resources/templates/list':
      case 'completion/complete':
        return this.#send(flight, await this.#checkoutOf(flight));
      case 'resources/subscribe':
        return this.#subscribe(flight);
      case 'resources/unsubscribe': {
        const watcher = conversation.subscriptions.get(params.uri);
        conversation.subscriptions.delete(params.uri);
        return this.#send(flight, watcher ?? workspace);
      }
      case 'tasks/result': {
        const task = this.#tasks.get(params.taskId);
        return this.#sendAndNote(flight, task?.checkout ?? workspace, task?.schema ?? {});
      }
      case 'initialize':
        return this.#initialize(flight);
      case 'logging/setLevel':
        conversation.logging = params;
        pool.forEachOther(({ peer }) => peer.ask('logging/setLevel', params));
        return this.#send(flight, workspace);
      default:
        return this.#send(flight, this.#tasks.get(params.taskId)?.checkout ?? workspace);
    }
  }

  #send(flight: Flight, checkout: string): Promise<Message> {
    const { request, cancellation } = flight;
    return this.#options.pool.use(
      checkout,
      ({ peer }) => (flight.sentTo = peer).request(request),
      cancellation.signal,
    );
  }

  async #sendAndNote(flight: Flight, checkout: string, schema: Fields): Promise<Message> {
    const answer = await this.#send(flight, checkout);
    return checkout === this.#options.workspace ? answer : noteRepoRoot(answer, checkout, schema);
  }

  async #initialize(flight: Flight): Promise<Message> {
    const { workspace, conversation, pool } = this.#options;
    // Noted only once this child runs, or it would be initialized twice.
    await pool.use(workspace, () => (conversation.initialize = paramsOf(flight.request)));
    const answer = await this.#send(flight, workspace);
    if (answer.body.error) conversation.initialize = undefined;
    return answer;
  }

  async #checkoutOf({ request }: Flight): Promise<string> {
    const { router, workspace } = this.#options;
    const { uri, arguments: args = { uri }, _meta } = paramsOf(request);
    const call = callOf({ name: request.body.method, arguments: args, _meta });
    return (await router?.route(call, { readOnly: true }))?.path ?? workspace;
  }

  async #subscribe(flight: Flight): Promise<Message> {
    const checkout = await this.#checkoutOf(flight);
    const answer = await this.#send(flight, checkout);
    if (!answer.body.error)
      this.#options.conversation.subscriptions.set(paramsOf(flight.request).uri, checkout);
    return answer;
  }

  #isWidened(request: Message): boolean {
    const { router, conversation } = this.#options;
    return router !== undefined && showsOnlyStructured(conversation.clientName(request));
  }

  async #listTools(flight: Flight): Promise<Message> {
    const answer = await this.#send(flight, this.#options.workspace);
    this.tools.learn(answer);
    return this.#isWidened(flight.request) ? widenOutputSchemas(answer) : answer;
  }

  async #callTool(flight: Flight): Promise<Message> {
    const { router, workspace } = this.#options;
    if (!router) return this.#send(flight, workspace);
    const call = callOf(paramsOf(flight.request));
    const tool = await this.tools.find(call.name);
    const routed = await router.routeTool(call, tool);
    if (routed.rule === 'argument') flight.request = withoutForeignArgument(flight.request, tool);
    const schema = this.#isWidened(flight.request) ? {} : fieldsOf(tool.outputSchema);
    const answer = await this.#sendAndNote(flight, routed.path, schema);
    const { taskId } = fieldsOf(resultOf(answer).task);
    if (taskId !== undefined) this.#tasks.set(taskId, { checkout: routed.path, schema });
    return answer;
  }
}
