import { LRUCache } from 'lru-cache';
import { type Message, paramsOf, resultOf } from './messages.ts';
import { requestDigest } from './pending-request.ts';

/**
 * A stateless server asks for input in its answer, and the client then sends the request again. The call's record is
 * used up by then, so this remembers what was decided for it.
 */
export class Rounds<Decision extends object | string> {
  readonly #open = new LRUCache<string, Decision>({ max: 4096 });

  earlier(request: Message): Decision | undefined {
    const { requestState, inputResponses } = paramsOf(request);
    return (requestState ?? inputResponses) === undefined
      ? undefined
      : this.#open.get(requestDigest(request, requestState));
  }

  remember(request: Message, answer: Message, decision: Decision): void {
    const { resultType, requestState } = resultOf(answer);
    if (resultType === 'input_required') this.#open.set(requestDigest(request, requestState), decision);
  }
}
