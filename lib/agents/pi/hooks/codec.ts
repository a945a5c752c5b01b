// Reads what extension.ts sends.
import { fileURLToPath } from 'node:url';
import { isRecord } from '../../../formats/json.ts';
import type { CommandOutcome, EventDetail, HookScript } from '../../contract/events.ts';
import { editOf, eventSource, payloadText, pluginAnswer } from '../../shared/hooks/hook-payload.ts';
import type { HookCodec, HookPayload } from '../../contract/hooks.ts';

/** `ending` is the last of the text that the model gets. A call that was blocked has no result at all. */
function outcomeOf({ isError, ending }: HookPayload): CommandOutcome {
  if (isError === undefined) return { kind: 'refused' };
  if (isError === false) return { kind: 'finished', status: 0 };
  const status = /Command exited with code (\d+)$/.exec(payloadText(ending))?.[1];
  return status === undefined ? { kind: 'lost' } : { kind: 'finished', status: Number(status) };
}

/** pi drops a leading `@`, and takes a file URL for its path. */
function pathOf(typed: unknown): string {
  const path = payloadText(typed).replace(/^@/, '');
  return path.startsWith('file:///') ? fileURLToPath(path) : path;
}

function detailOf(script: HookScript, payload: HookPayload, cwd: string): EventDetail {
  if (payload.forkedFrom)
    return { kind: 'session', cause: 'forked', parentIn: payloadText(payload.forkedFrom) };
  // It is the first prompt in this process, and the session may be older.
  if (script === 'session-start') return { kind: 'session', cause: 'resumed' };
  if (payload.toolName === undefined) return { kind: 'session' };
  const input = isRecord(payload.input) ? payload.input : {};
  const [tool, callId] = [payloadText(payload.toolName), payloadText(payload.toolCallId)];
  if (tool.startsWith('mcp__')) return { kind: 'mcp-call', callId, tool, input };
  if (tool !== 'bash') return editOf(tool, pathOf(input.path), input, callId);
  if (typeof input.command !== 'string') return { kind: 'session' };
  const call = { command: input.command, folder: cwd, shell: 'bash', callId: callId || undefined };
  return script === 'post-shell'
    ? { kind: 'outcome', outcome: outcomeOf(payload), ...call }
    : { kind: 'command', ...call };
}

export const codec: HookCodec = {
  agent: 'pi',
  parse(script, payload) {
    const cwd = payloadText(payload.cwd);
    return { ...eventSource('pi', payload.sessionId, cwd, payload.pid), ...detailOf(script, payload, cwd) };
  },
  answer: pluginAnswer,
};
