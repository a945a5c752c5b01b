// What admission asks of the client in the middle of a call: its roots, and the user's consent.
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { ClientQuestions } from '../../admission/proxied-calls.ts';
import { Refusal } from '../../system/refusal.ts';
import { type Conversation, within } from './conversation.ts';
import {
  amend,
  compose,
  type Fields,
  fieldsOf,
  isStateless,
  type Message,
  paramsOf,
  resultOf,
} from './messages.ts';
import type { Peer } from './peer.ts';
import { type PendingRequest, requestDigest } from './pending-request.ts';
import { rootUris } from './roots.ts';

const ROOTS_WAIT_MS = 10_000;
/** The key of the proxy's own input request, and the start of its `requestState`. */
const OWN = 'rootbound';
/** Only these may be answered with a request for input. */
const INTERRUPTIBLE = ['tools/call', 'resources/read', 'prompts/get'];

/** Gives the client's result. */
type Ask = (method: string, params?: Fields) => Promise<Fields>;

function questionsFor(capabilities: Fields, ask: Ask): ClientQuestions {
  const modes = fieldsOf(capabilities.elicitation);
  const showsForms = Boolean(capabilities.elicitation) && !(modes.url && !modes.form);
  const confirm = async (message: string): Promise<boolean> => {
    const requestedSchema = { type: 'object', properties: {} };
    return (await ask('elicitation/create', { message, requestedSchema })).action === 'accept';
  };
  return {
    confirm: showsForms ? confirm : undefined,
    listRoots: async () => (capabilities.roots ? rootUris(await ask('roots/list')) : []),
  };
}

/** A decision, or the answer with which the client is first asked for input. */
export type Decided<T> = { kind: 'decided'; decision: T } | { kind: 'asking'; answer: Message };

interface Question {
  request: Fields;
  reply(result: Fields): void;
}

/** A decision that is being made, over as many requests as it has questions. */
interface Deciding {
  decision: Promise<Decided<unknown>>;
  onQuestion?(question: Question): void;
}

export class Questions {
  readonly #client: Peer;
  readonly #conversation: Conversation;
  /** By `requestDigest`, so that consent counts for one call only. */
  readonly #waiting = new LRUCache<string, { deciding: Deciding; question: Question }>({ max: 1024 });

  constructor(client: Peer, conversation: Conversation) {
    this.#client = client;
    this.#conversation = conversation;
  }

  /** A stateless client takes no request from a server. It is asked in the answer, and sends its own request again. */
  async decide<T>(
    pending: PendingRequest,
    decide: (questions: ClientQuestions) => Promise<T>,
  ): Promise<Decided<T>> {
    const { request } = pending;
    const capabilities = this.#conversation.capabilities(request);
    if (!isStateless(request)) {
      const decision = await decide(
        questionsFor(capabilities, (method, params) => this.#send(method, params)),
      );
      return { kind: 'decided', decision };
    }
    if (String(paramsOf(request).requestState).startsWith(`${OWN}:`))
      return this.#resume(pending) as Promise<Decided<T>>;
    const ask: Ask = (method, params) =>
      new Promise((reply) =>
        queueMicrotask(() => deciding.onQuestion?.({ request: { method, params }, reply })),
      );
    const questions = questionsFor(
      INTERRUPTIBLE.includes(String(request.body.method)) ? capabilities : {},
      ask,
    );
    const deciding: Deciding = {
      decision: decide(questions).then((decision) => ({ kind: 'decided', decision })),
    };
    return this.#untilQuestion(request, deciding) as Promise<Decided<T>>;
  }

  async #send(method: string, params?: Fields): Promise<Fields> {
    const asked = this.#client.ask(method, params);
    const answer = await (method === 'roots/list' ? within(ROOTS_WAIT_MS, asked) : asked);
    if (answer) return resultOf(answer);
    throw new Refusal("The client did not answer roots/list, so the call's checkout is unknown.");
  }

  #untilQuestion(request: Message, deciding: Deciding): Promise<Decided<unknown>> {
    return new Promise((resolve, reject) => {
      deciding.decision.then(resolve, reject);
      deciding.onQuestion = (question) => {
        const requestState = `${OWN}:${randomUUID()}`;
        this.#waiting.set(requestDigest(request, requestState), { deciding, question });
        const result = {
          resultType: 'input_required',
          inputRequests: { [OWN]: question.request },
          requestState,
        };
        resolve({ kind: 'asking', answer: compose({ id: request.body.id, result }) });
      };
    });
  }

  #resume(pending: PendingRequest): Promise<Decided<unknown>> {
    const { requestState, inputResponses } = paramsOf(pending.request);
    const key = requestDigest(pending.request, requestState);
    const waiting = this.#waiting.get(key);
    if (!waiting)
      throw new Refusal('The question that this call answers is no longer open. Make the call again.');
    this.#waiting.delete(key);
    // The server never asked, and would reject a state that is not its own.
    for (const name of ['requestState', 'inputResponses'])
      pending.request = amend(pending.request, ['params', name], undefined);
    const decided = this.#untilQuestion(pending.request, waiting.deciding);
    waiting.question.reply(fieldsOf(fieldsOf(inputResponses)[OWN]));
    return decided;
  }
}
