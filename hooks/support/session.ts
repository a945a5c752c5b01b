// The parts of hooks that keep the registry current.
import { claudeSessionAt } from '../../lib/agents/claude/sessions/scan.ts';
import { registerCheckout, registerSession } from '../../lib/sessions/register.ts';
import { exists } from '../../lib/system/files.ts';
import { isPlainName } from '../../lib/system/text.ts';
import type { HookPart } from './run.ts';

export const registerCaller: HookPart = ({
  root,
  payload: { sessionId: id, agentId, cwd, transcript, raw },
}) => {
  // On a resume the client can name a transcript that will never exist.
  const isOwnTranscript = transcript.startsWith('/') && (raw.source !== 'resume' || exists(transcript));
  const isSession = agentId === undefined && isPlainName(id) && isOwnTranscript;
  const owner = isSession ? (claudeSessionAt(transcript)[0]?.cwd ?? cwd) : undefined;
  const warning =
    owner === undefined ? undefined : registerSession(root, { agent: 'claude', id, transcript, cwd: owner });
  const notice = (owner === cwd ? undefined : registerCheckout(root, cwd)) ?? warning;
  return { notice: notice && `rootbound: ${notice}` };
};
