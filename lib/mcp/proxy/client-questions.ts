import type { ClientQuestions } from '../../admission/proxied-calls.ts';
import { Refusal } from '../../system/refusal.ts';
import { type Conversation, within } from './conversation.ts';
import { fieldsOf, resultOf } from './messages.ts';
import type { Peer } from './peer.ts';
import { rootUris } from './roots.ts';

const ROOTS_WAIT_MS = 10_000;

/** Asks the client through MCP, as far as the capabilities that it has declared allow. */
export function clientQuestions(client: Peer, { capabilities }: Conversation): ClientQuestions {
  const modes = fieldsOf(capabilities.elicitation);
  const showsForms = Boolean(capabilities.elicitation) && !(modes.url && !modes.form);
  const confirm = async (message: string): Promise<boolean> => {
    const requestedSchema = { type: 'object', properties: {} };
    return resultOf(await client.ask('elicitation/create', { message, requestedSchema })).action === 'accept';
  };
  return {
    confirm: showsForms ? confirm : undefined,
    async listRoots() {
      if (!capabilities.roots) return [];
      const answer = await within(ROOTS_WAIT_MS, client.ask('roots/list'));
      if (answer) return rootUris(answer);
      throw new Refusal("The client did not answer roots/list, so the call's checkout is unknown.");
    },
  };
}
