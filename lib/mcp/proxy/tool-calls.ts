import { isWriter, objectionToFallback } from '../../admission/fallback.ts';
import type { AdmittedCall, Sender } from '../../admission/proxied-calls.ts';
import type { ProxyContext } from './context.ts';
import type { Answered, Delivery } from './fallback.ts';
import { withCallRecord } from './hand-on.ts';
import { isGivenCheckout } from './launch.ts';
import { amend, type Fields, fieldsOf, type Message, metaOf, paramsOf } from './messages.ts';
import { type PendingRequest, sendTo } from './pending-request.ts';
import { addNote, type Note, noteText, showsOnlyStructured, widenOutputSchemas } from './repo-root-note.ts';
import { withRootsFor } from './roots.ts';
import { Rounds } from './rounds.ts';
import { Tasks } from './tasks.ts';
import { Tools } from './tools.ts';

/** Any tool can be sent to a checkout by `repo_root`, even one that would reject an argument it does not know. */
function withoutForeignArgument(request: Message, tool: Fields): Message {
  const { additionalProperties, properties } = fieldsOf(tool.inputSchema);
  const { repo_root: named, ...others } = fieldsOf(paramsOf(request).arguments);
  const isForeign = named !== undefined && additionalProperties === false && !fieldsOf(properties).repo_root;
  return isForeign ? amend(request, ['params', 'arguments'], others) : request;
}

export class ToolCalls {
  readonly tools: Tools;
  readonly tasks = new Tasks();
  readonly #context: ProxyContext;
  readonly #rounds = new Rounds<AdmittedCall>();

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
    const { root, isRouted, questions, admission, server, workspace, toolLists } = this.#context;
    const { request } = pending;
    const { name, arguments: args } = paramsOf(request);
    const call = { name: String(name), arguments: fieldsOf(args), _meta: metaOf(request) };
    const tool = isRouted ? await this.tools.find(call.name, request) : {};
    const annotations = fieldsOf(tool.annotations);
    const earlier = this.#rounds.earlier(request);
    // Each round has a slot of its own.
    let admitted: AdmittedCall | undefined = earlier && {
      ...earlier,
      callId: earlier.callId && `${earlier.callId}.${JSON.stringify(request.body.id)}`,
    };
    if (!admitted) {
      const decided = await questions.decide(pending, (asking) => admission.admit(call, annotations, asking));
      if (decided.kind === 'asking') return decided.answer;
      admitted = decided.decision;
    }
    const { path, rule, warning } = admitted;
    if (rule === 'argument') pending.request = withoutForeignArgument(pending.request, tool);

    const schema = this.#isWidened(pending) ? 'widened' : fieldsOf(tool.outputSchema);
    const note = (answered: Answered): Note => ({ text: noteText(answered, workspace, warning), schema });
    const parameters = fieldsOf(fieldsOf(tool.inputSchema).properties);
    const judged = { call, annotations, parameters, tools: toolLists, checkout: path, workspace };
    const delivery = {
      checkout: path,
      pending,
      isWrite: isWriter(judged),
      objection: () => objectionToFallback({ ...judged, isGivenCheckout: isGivenCheckout(server) }),
    };
    const sender = admission.senderFor(call, annotations, admitted);
    const answer = await withCallRecord(root, admitted, pending.request, () =>
      this.#deliver(delivery, note, sender),
    );
    this.#rounds.remember(request, answer, admitted);
    return answer;
  }

  /** Sends a request about a task to the child that made the task. Undefined for any other request. */
  followTask(pending: PendingRequest): Promise<Message> | undefined {
    const { pool, server } = this.#context;
    const task = this.tasks.find(pending.request);
    if (!task) return undefined;
    pending.request = this.tasks.toServer(task, withRootsFor(pending.request, task.checkout, server));
    return pool
      .use(task.checkout, (child) => sendTo(child, pending), pending.cancellation.signal)
      .then((answer) => this.tasks.toClient(task, pending.request, answer));
  }

  /** A call that becomes a task is answered at once, but holds its child and its slot until the task has ended. */
  #deliver(delivery: Delivery, noteFor: (answered: Answered) => Note, sender: Sender): Promise<Message> {
    const { signal } = delivery.pending.cancellation;
    return new Promise((resolve, reject) => {
      const run = async (send: () => Promise<Answered>): Promise<Message> => {
        const answered = await send();
        const [{ child, answer }, note] = [answered, noteFor(answered)];
        const task = this.tasks.track(child, answer, note);
        if (!task) return addNote(answer, note);
        resolve(task.answer);
        await task.ended;
        return task.answer;
      };
      // The child is ready before the slot is consumed, so one that cannot start leaves nothing UNKNOWN.
      this.#context.fallback
        .deliver(delivery, (send) => sender(() => run(send), signal))
        .then(resolve, reject);
    });
  }

  #isWidened({ request }: PendingRequest): boolean {
    const { isRouted, conversation } = this.#context;
    return isRouted && showsOnlyStructured(conversation.clientName(request));
  }
}
