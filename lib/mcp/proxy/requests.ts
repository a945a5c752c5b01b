// Answering the client's requests, each from the child that it is meant for.
import { resourceReadId } from '../../store/call-records.ts';
import { clientQuestions } from './client-questions.ts';
import { fieldsOf, type Message, paramsOf } from './messages.ts';
import { type PendingRequest, sendTo } from './pending-request.ts';
import { noteRepoRoot } from './repo-root-note.ts';
import { type ProxyContext, ToolCalls } from './tool-calls.ts';

export class Requests {
  readonly toolCalls: ToolCalls;
  readonly #options: ProxyContext;

  constructor(options: ProxyContext) {
    this.#options = options;
    this.toolCalls = new ToolCalls(options);
  }

  async answer(pending: PendingRequest): Promise<Message> {
    const { workspace, conversation, pool } = this.#options;
    const params = paramsOf(pending.request);
    switch (pending.request.body.method) {
      case 'tools/call':
        return this.toolCalls.call(pending);
      case 'tools/list':
        return this.toolCalls.list(pending);
      case 'resources/read':
      case 'prompts/get': {
        const checkout = await this.#checkoutOf(pending);
        const answer = await this.#send(pending, checkout);
        return checkout === workspace ? answer : noteRepoRoot(answer, checkout, {});
      }
      case 'resources/list':
      case 'resources/templates/list':
      case 'completion/complete':
        return this.#send(pending, await this.#checkoutOf(pending));
      case 'resources/subscribe':
        return this.#subscribe(pending);
      case 'resources/unsubscribe': {
        const watcher = conversation.subscriptions.get(params.uri);
        conversation.subscriptions.delete(params.uri);
        return this.#send(pending, watcher ?? workspace);
      }
      case 'initialize':
        return this.#initialize(pending);
      case 'logging/setLevel':
        conversation.logging = params;
        pool.forEachOther(({ peer }) => peer.ask('logging/setLevel', params));
        return this.#send(pending, workspace);
      default:
        return this.toolCalls.followTask(pending) ?? this.#send(pending, workspace);
    }
  }

  #send(pending: PendingRequest, checkout: string): Promise<Message> {
    return this.#options.pool.use(checkout, (child) => sendTo(child, pending), pending.cancellation.signal);
  }

  async #initialize(pending: PendingRequest): Promise<Message> {
    const { workspace, conversation, pool } = this.#options;
    // Noted only once this child runs, or it would be initialized twice.
    await pool.use(workspace, () => (conversation.initialize = paramsOf(pending.request)));
    const answer = await this.#send(pending, workspace);
    if (answer.body.error) conversation.initialize = undefined;
    return answer;
  }

  async #checkoutOf({ request }: PendingRequest): Promise<string> {
    const { client, conversation, admission } = this.#options;
    const { uri, arguments: args = { uri }, _meta } = paramsOf(request);
    const name = String(request.body.method);
    const callId = name === 'resources/read' ? resourceReadId(uri) : undefined;
    const call = { name, arguments: fieldsOf(args), _meta: { ...fieldsOf(_meta), callId } };
    return admission.routeRead(call, clientQuestions(client, conversation));
  }

  async #subscribe(pending: PendingRequest): Promise<Message> {
    const checkout = await this.#checkoutOf(pending);
    const answer = await this.#send(pending, checkout);
    if (!answer.body.error)
      this.#options.conversation.subscriptions.set(paramsOf(pending.request).uri, checkout);
    return answer;
  }
}
