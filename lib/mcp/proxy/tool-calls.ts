import { LRUCache } from 'lru-cache';
import type { ProxiedCalls } from '../../admission/proxied-calls.ts';
import type { McpCall } from '../../routing/call-origin.ts';
import { callIdOf } from '../../routing/client.ts';
import type { SessionRoot } from '../../routing/session-root.ts';
import { quickDigest } from '../../store/call-records.ts';
import type { Child } from './child.ts';
import { clientQuestions } from './client-questions.ts';
import type { Conversation } from './conversation.ts';
import { amend, type Fields, fieldsOf, type Message, paramsOf, resultOf } from './messages.ts';
import { type PendingRequest, sendTo } from './pending-request.ts';
import type { Peer } from './peer.ts';
import type { Pool } from './pool.ts';
import { noteRepoRoot, showsOnlyStructured, widenOutputSchemas } from './repo-root-note.ts';
import { Tools } from './tools.ts';

/** The parts of a running proxy that answering a request takes. */
export interface ProxyContext {
  workspace: string;
  /** False outside a repository, where every call goes to the one child. */
  isRouted: boolean;
  pool: Pool;
  client: Peer;
  conversation: Conversation;
  admission: ProxiedCalls;
}

/** Where a call went. `schema` is the output schema that the client holds for it. */
interface Destination {
  routed: SessionRoot;
  schema: Fields;
}

/** Any tool can be sent to a checkout by `repo_root`, even one that would reject an argument it does not know. */
function withoutForeignArgument(request: Message, tool: Fields): Message {
  const { additionalProperties, properties } = fieldsOf(tool.inputSchema);
  const { repo_root: named, ...others } = fieldsOf(paramsOf(request).arguments);
  const isForeign = named !== undefined && additionalProperties === false && !fieldsOf(properties).repo_root;
  return isForeign ? amend(request, ['params', 'arguments'], others) : request;
}

/** Protocol 2026-07-28 lets a server ask for input, and the client then sends the call again with its state. */
const roundKey = ({ name, arguments: args, _meta }: McpCall, requestState: unknown): string =>
  quickDigest([name, args, callIdOf(_meta), requestState]);

export class ToolCalls {
  readonly tools: Tools;
  readonly #context: ProxyContext;
  /** Calls that go on after their first answer, by task id or by `roundKey`. Their records are used up. */
  readonly #unfinished = new LRUCache<string, Destination>({ max: 4096 });

  constructor(context: ProxyContext) {
    this.#context = context;
    this.tools = new Tools((params) =>
      context.pool.use(context.workspace, ({ peer }) => peer.ask('tools/list', params)),
    );
  }

  async list(pending: PendingRequest): Promise<Message> {
    const { pool, workspace } = this.#context;
    const answer = await pool.use(workspace, (child) => sendTo(child, pending), pending.cancellation.signal);
    this.tools.learn(answer);
    return this.#isWidened(pending) ? widenOutputSchemas(answer) : answer;
  }

  async call(pending: PendingRequest): Promise<Message> {
    const { isRouted, client, conversation, admission } = this.#context;
    const { name, arguments: args, _meta, requestState, inputResponses } = paramsOf(pending.request);
    const call = { name: String(name), arguments: fieldsOf(args), _meta: fieldsOf(_meta) };
    const tool = isRouted ? await this.tools.find(call.name) : {};
    const annotations = fieldsOf(tool.annotations);
    const earlier =
      (requestState ?? inputResponses) ? this.#unfinished.get(roundKey(call, requestState)) : undefined;
    const routed = earlier
      ? { ...earlier.routed, callId: `${earlier.routed.callId}.${JSON.stringify(pending.request.body.id)}` }
      : await admission.admit(call, annotations, clientQuestions(client, conversation));
    if (routed.rule === 'argument') pending.request = withoutForeignArgument(pending.request, tool);

    const destination = { routed, schema: this.#isWidened(pending) ? {} : fieldsOf(tool.outputSchema) };
    const sender = admission.senderFor(call, annotations, routed);
    // The child is ready before the slot is consumed, so one that cannot start leaves nothing UNKNOWN.
    const answer = await this.#deliver(pending, destination, (child) =>
      sender(() => sendTo(child, pending), pending.cancellation.signal),
    );
    const result = resultOf(answer);
    const { taskId } = fieldsOf(result.task);
    if (typeof taskId === 'string') this.#unfinished.set(taskId, destination);
    if (result.resultType === 'input_required')
      this.#unfinished.set(roundKey(call, result.requestState), destination);
    return answer;
  }

  /** Sends a request about a task to the child that made the task. Undefined for any other request. */
  followTask(pending: PendingRequest): Promise<Message> | undefined {
    const { taskId } = paramsOf(pending.request);
    const destination = typeof taskId === 'string' ? this.#unfinished.get(taskId) : undefined;
    return destination && this.#deliver(pending, destination, (child) => sendTo(child, pending));
  }

  async #deliver(
    pending: PendingRequest,
    { routed, schema }: Destination,
    send: (child: Child) => Promise<Message>,
  ): Promise<Message> {
    const { pool, workspace } = this.#context;
    const answer = await pool.use(routed.path, send, pending.cancellation.signal);
    return routed.path === workspace ? answer : noteRepoRoot(answer, routed.path, schema);
  }

  #isWidened({ request }: PendingRequest): boolean {
    const { isRouted, conversation } = this.#context;
    return isRouted && showsOnlyStructured(conversation.clientName(request));
  }
}
