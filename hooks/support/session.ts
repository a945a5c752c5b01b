// The parts of hooks that keep the registry and the bindings current.
import { admitSessionEvent } from '../../lib/admission/session-event.ts';
import { agentNamed } from '../../lib/agents/index.ts';
import { registerCheckout, registerSession } from '../../lib/sessions/register.ts';
import { isPlainName } from '../../lib/system/text.ts';
import type { HookPart } from './run.ts';

export const bindCaller: HookPart = ({ root, agent, event }) => admitSessionEvent(root, agent, event);

export const registerCaller: HookPart = ({ root, agent, event: { caller, cwd, transcript } }) => {
  const { sessionId: id, agentId } = caller;
  const isSession = agentId === undefined && isPlainName(id) && transcript.startsWith('/');
  const owner = isSession ? (agentNamed(agent).hooks?.transcriptOwner(transcript) ?? cwd) : undefined;
  const warning =
    owner === undefined ? undefined : registerSession(root, { agent, id, transcript, cwd: owner });
  const notice = (owner === cwd ? undefined : registerCheckout(root, cwd)) ?? warning;
  return { notice: notice && `rootbound: ${notice}` };
};
