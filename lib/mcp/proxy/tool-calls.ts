import { LRUCache } from 'lru-cache';
import { isSelectedTool, runInSlot } from '../../ledger/tool-call.ts';
import type { ToolCall } from '../../routing/call-origin.ts';
import { type SessionRoot, sessionRoot } from '../../routing/session-root.ts';
import { quickDigest } from '../../store/call-records.ts';
import { readConfigAt } from '../../store/config.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { describeError, Refusal } from '../../system/refusal.ts';
import { shellCommand } from '../../system/text.ts';
import type { Child } from './child.ts';
import type { Conversation } from './conversation.ts';
import { type Flight, sendTo } from './flight.ts';
import type { ServerCommand } from './launch.ts';
import { amend, type Fields, fieldsOf, type Message, paramsOf, resultOf } from './messages.ts';
import type { Pool } from './pool.ts';
import { noteRepoRoot, showsOnlyStructured, widenOutputSchemas } from './repo-root-note.ts';
import type { Router } from './router.ts';
import { Tools } from './tools.ts';

/** The parts of a running proxy that answering a request takes. */
export interface Relay {
  root: Root;
  server: ServerCommand;
  once: string[];
  workspace: string;
  pool: Pool;
  conversation: Conversation;
  /** Undefined outside a repository. */
  router: Router | undefined;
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
const roundKey = ({ name, arguments: args, _meta }: ToolCall, requestState: unknown): string =>
  quickDigest([name, args, _meta?.['claudecode/toolUseId'], requestState]);

export class ToolCalls {
  readonly tools: Tools;
  readonly #relay: Relay;
  /** Calls that go on after their first answer, by task id or by `roundKey`. Their records are used up. */
  readonly #unfinished = new LRUCache<string, Destination>({ max: 4096 });

  constructor(relay: Relay) {
    this.#relay = relay;
    this.tools = new Tools((params) =>
      relay.pool.use(relay.workspace, ({ peer }) => peer.ask('tools/list', params)),
    );
  }

  async list(flight: Flight): Promise<Message> {
    const { pool, workspace } = this.#relay;
    const answer = await pool.use(workspace, (child) => sendTo(child, flight), flight.cancellation.signal);
    this.tools.learn(answer);
    return this.#isWidened(flight) ? widenOutputSchemas(answer) : answer;
  }

  async call(flight: Flight): Promise<Message> {
    const { root, server, router } = this.#relay;
    const { name, arguments: args, _meta, requestState, inputResponses } = paramsOf(flight.request);
    const call = { name: String(name), arguments: fieldsOf(args), _meta: fieldsOf(_meta) };
    const tool = router ? await this.tools.find(call.name) : {};
    const earlier =
      (requestState ?? inputResponses) ? this.#unfinished.get(roundKey(call, requestState)) : undefined;
    const routed = earlier
      ? { ...earlier.routed, callId: `${earlier.routed.callId}.${JSON.stringify(flight.request.body.id)}` }
      : await (router?.routeTool(call, tool) ?? sessionRoot(root, server.cwd, call));
    if (routed.rule === 'argument') flight.request = withoutForeignArgument(flight.request, tool);

    const destination = { routed, schema: this.#isWidened(flight) ? {} : fieldsOf(tool.outputSchema) };
    const isSelected = this.#isSelected(call.name, fieldsOf(tool.annotations), routed.path);
    // The child is ready before the slot is consumed, so one that cannot start leaves nothing UNKNOWN.
    const answer = await this.#deliver(flight, destination, (child) =>
      isSelected ? this.#sendOnce(child, flight, call, routed) : sendTo(child, flight),
    );
    const result = resultOf(answer);
    const { taskId } = fieldsOf(result.task);
    if (typeof taskId === 'string') this.#unfinished.set(taskId, destination);
    if (result.resultType === 'input_required')
      this.#unfinished.set(roundKey(call, result.requestState), destination);
    return answer;
  }

  /** Sends a request about a task to the child that made the task. Undefined for any other request. */
  followTask(flight: Flight): Promise<Message> | undefined {
    const { taskId } = paramsOf(flight.request);
    const destination = typeof taskId === 'string' ? this.#unfinished.get(taskId) : undefined;
    return destination && this.#deliver(flight, destination, (child) => sendTo(child, flight));
  }

  async #deliver(
    flight: Flight,
    { routed, schema }: Destination,
    send: (child: Child) => Promise<Message>,
  ): Promise<Message> {
    const { pool, workspace } = this.#relay;
    const answer = await pool.use(routed.path, send, flight.cancellation.signal);
    return routed.path === workspace ? answer : noteRepoRoot(answer, routed.path, schema);
  }

  #sendOnce(
    child: Child,
    flight: Flight,
    call: ToolCall,
    { path, caller, callId }: SessionRoot,
  ): Promise<Message> {
    const { root, server } = this.#relay;
    const slot = {
      server: shellCommand([server.command, ...server.args]),
      tool: call.name,
      input: call.arguments,
      checkout: path,
      caller,
      callId,
      signal: flight.cancellation.signal,
    };
    return runInSlot(root, slot, () =>
      sendTo(child, flight).catch((error: unknown) => {
        throw new Refusal(
          `${describeError(error)}\nWhether it took effect is UNKNOWN, so a retry will be held.`,
          suggest(root, 'slots', '--unknown'),
        );
      }),
    );
  }

  #isSelected(name: string, annotations: Fields, checkout: string): boolean {
    const { root, once, router } = this.#relay;
    if (isSelectedTool({ name, annotations }, once)) return true;
    try {
      return isSelectedTool({ name }, readConfigAt(root, checkout, router?.project).once.tools);
    } catch (error) {
      // Settings that cannot be read may name any tool, but one that only reads is safe to repeat.
      if (annotations.readOnlyHint === true) return false;
      throw error;
    }
  }

  #isWidened({ request }: Flight): boolean {
    const { router, conversation } = this.#relay;
    return router !== undefined && showsOnlyStructured(conversation.clientName(request));
  }
}
