// Answering the client's requests, each from the child that it is meant for.
import { resourceReadId } from '../../store/call-records.ts';
import { type Flight, sendTo } from './flight.ts';
import { fieldsOf, type Message, paramsOf } from './messages.ts';
import { noteRepoRoot } from './repo-root-note.ts';
import { type Relay, ToolCalls } from './tool-calls.ts';

export class Requests {
  readonly toolCalls: ToolCalls;
  readonly #options: Relay;

  constructor(options: Relay) {
    this.#options = options;
    this.toolCalls = new ToolCalls(options);
  }

  async answer(flight: Flight): Promise<Message> {
    const { workspace, conversation, pool } = this.#options;
    const params = paramsOf(flight.request);
    switch (flight.request.body.method) {
      case 'tools/call':
        return this.toolCalls.call(flight);
      case 'tools/list':
        return this.toolCalls.list(flight);
      case 'resources/read':
      case 'prompts/get': {
        const checkout = await this.#checkoutOf(flight);
        const answer = await this.#send(flight, checkout);
        return checkout === workspace ? answer : noteRepoRoot(answer, checkout, {});
      }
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
      case 'initialize':
        return this.#initialize(flight);
      case 'logging/setLevel':
        conversation.logging = params;
        pool.forEachOther(({ peer }) => peer.ask('logging/setLevel', params));
        return this.#send(flight, workspace);
      default:
        return this.toolCalls.followTask(flight) ?? this.#send(flight, workspace);
    }
  }

  #send(flight: Flight, checkout: string): Promise<Message> {
    return this.#options.pool.use(checkout, (child) => sendTo(child, flight), flight.cancellation.signal);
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
    const name = String(request.body.method);
    const callId = name === 'resources/read' ? resourceReadId(uri) : undefined;
    const call = { name, arguments: fieldsOf(args), _meta: { ...fieldsOf(_meta), callId } };
    return (await router?.route(call, { readOnly: true }))?.path ?? workspace;
  }

  async #subscribe(flight: Flight): Promise<Message> {
    const checkout = await this.#checkoutOf(flight);
    const answer = await this.#send(flight, checkout);
    if (!answer.body.error)
      this.#options.conversation.subscriptions.set(paramsOf(flight.request).uri, checkout);
    return answer;
  }
}
