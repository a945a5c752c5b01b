// Answering the client's requests, each from the child that it is meant for.
import { resourceReadId } from '../../store/call-records.ts';
import type { Decided } from './client-questions.ts';
import type { ProxyContext } from './context.ts';
import type { Answered } from './fallback.ts';
import { amend, fieldsOf, listOf, type Message, paramsOf, resultOf, statedIn } from './messages.ts';
import { type PendingRequest, sendTo } from './pending-request.ts';
import { addNote, noteText } from './repo-root-note.ts';
import { Rounds } from './rounds.ts';
import { ToolCalls } from './tool-calls.ts';

export class Requests {
  readonly toolCalls: ToolCalls;
  readonly #options: ProxyContext;
  readonly #rounds = new Rounds<string>();

  constructor(options: ProxyContext) {
    this.#options = options;
    this.toolCalls = new ToolCalls(options);
  }

  async answer(pending: PendingRequest): Promise<Message> {
    const { workspace, conversation, pool } = this.#options;
    const params = paramsOf(pending.request);
    conversation.stated = statedIn(pending.request) ?? conversation.stated;
    switch (pending.request.body.method) {
      case 'tools/call':
        return this.toolCalls.call(pending);
      case 'tools/list':
        return this.toolCalls.list(pending);
      case 'resources/read':
      case 'prompts/get':
        return this.#read(pending, true);
      case 'resources/list':
      case 'resources/templates/list':
      case 'completion/complete':
        return this.#read(pending, false);
      case 'subscriptions/listen':
        return listOf(fieldsOf(params.notifications).resourceSubscriptions).length > 0
          ? this.#read(pending, false)
          : this.#send(pending, workspace);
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

  #deliver(pending: PendingRequest, checkout: string): Promise<Answered> {
    return this.#options.fallback.deliver({ checkout, pending }, (send) => send());
  }

  async #initialize(pending: PendingRequest): Promise<Message> {
    const { workspace, conversation, pool } = this.#options;
    // Noted only once this child runs, or it would be initialized twice.
    await pool.use(workspace, () => (conversation.initialize = paramsOf(pending.request)));
    const answer = await this.#send(pending, workspace);
    if (answer.body.error) conversation.initialize = undefined;
    return answer;
  }

  async #route(pending: PendingRequest): Promise<Decided<string>> {
    const { questions, admission } = this.#options;
    const earlier = this.#rounds.earlier(pending.request);
    if (earlier !== undefined) return { kind: 'decided', decision: earlier };
    const {
      notifications,
      uri = fieldsOf(notifications).resourceSubscriptions,
      arguments: args = { uri },
      _meta,
    } = paramsOf(pending.request);
    const name = String(pending.request.body.method);
    const callId = name === 'resources/read' ? resourceReadId(uri) : undefined;
    const call = { name, arguments: fieldsOf(args), _meta: { ...fieldsOf(_meta), callId } };
    return questions.decide(pending, (asking) => admission.routeRead(call, asking));
  }

  async #read(pending: PendingRequest, isNoted: boolean): Promise<Message> {
    const { workspace, isRouted } = this.#options;
    const routed = await this.#route(pending);
    if (routed.kind === 'asking') return routed.answer;
    const checkout = routed.decision;
    const answered = await this.#deliver(pending, checkout);
    let { answer } = answered;
    this.#rounds.remember(pending.request, answer, checkout);
    // A client that kept this answer would give it to a caller in another checkout.
    if (isRouted && resultOf(answer).ttlMs) answer = amend(answer, ['result', 'ttlMs'], 0);
    return isNoted ? addNote(answer, { text: noteText(answered, workspace), schema: {} }) : answer;
  }

  async #subscribe(pending: PendingRequest): Promise<Message> {
    const routed = await this.#route(pending);
    if (routed.kind === 'asking') return routed.answer;
    const { answer, child } = await this.#deliver(pending, routed.decision);
    if (!answer.body.error)
      this.#options.conversation.subscriptions.set(paramsOf(pending.request).uri, child.checkout);
    return answer;
  }
}
