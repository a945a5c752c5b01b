// Reads what plugin.ts sends.
import { isRecord } from '../../../formats/json.ts';
import type { CommandOutcome, EventDetail, HookScript } from '../../contract/events.ts';
import {
  callFolder,
  editOf,
  eventSource,
  patchOf,
  payloadText,
  pluginAnswer,
} from '../../shared/hooks/hook-payload.ts';
import type { HookCodec, HookPayload } from '../../contract/hooks.ts';

function outcomeOf({ exit, started }: HookPayload): CommandOutcome {
  if (typeof exit === 'number') return { kind: 'finished', status: exit };
  return { kind: started === false ? 'refused' : 'lost' };
}

function detailOf(script: HookScript, payload: HookPayload, cwd: string, shell?: string): EventDetail {
  // It is the first prompt in this process, and the session may be older.
  if (script === 'session-start') return { kind: 'session', cause: 'resumed' };
  if (payload.tool === undefined) return { kind: 'session' };
  const args = isRecord(payload.args) ? payload.args : {};
  if (payload.tool === 'apply_patch') return patchOf(args.patchText, payload.callID);
  if (payload.tool !== 'bash')
    return editOf(payloadText(payload.tool), payloadText(args.filePath), args, payload.callID);
  if (typeof args.command !== 'string') return { kind: 'session' };
  const callId = payloadText(payload.callID) || undefined;
  const call = { command: args.command, folder: callFolder(cwd, args.workdir), shell, callId };
  return script === 'post-shell'
    ? { kind: 'outcome', outcome: outcomeOf(payload), ...call }
    : { kind: 'command', ...call };
}

export const codec: HookCodec = {
  agent: 'opencode',
  parse(script, payload, env) {
    const cwd = payloadText(payload.directory);
    const source = eventSource('opencode', payload.userSession, cwd, payload.pid);
    const agentId = payload.sessionID === payload.userSession ? undefined : payloadText(payload.sessionID);
    return { ...source, caller: { ...source.caller, agentId }, ...detailOf(script, payload, cwd, env.SHELL) };
  },
  answer: pluginAnswer,
};
