import { userInfo } from 'node:os';
import { isRecord } from '../../../formats/json.ts';
import type { CommandOutcome, EventDetail, HookScript } from '../../contract/events.ts';
import { callFolder, eventSource, patchOf, payloadText, sessionOf } from '../../shared/hooks/hook-payload.ts';
import type { HookCodec, HookPayload } from '../../contract/hooks.ts';

/** The payload has no exit status, so the rollout says how a command ended. An ephemeral thread has none. */
const outcomeOf = ({ transcript_path: rollout }: HookPayload): CommandOutcome =>
  rollout ? { kind: 'background', task: '' } : { kind: 'finished', status: 0 };

/** Codex goes by the user database, in which a container's user may have no entry. */
function loginShell(): string | undefined {
  try {
    return userInfo().shell ?? undefined;
  } catch {
    return undefined;
  }
}

function detailOf(script: HookScript, payload: HookPayload): EventDetail {
  const [tool, callId] = [payloadText(payload.tool_name), payloadText(payload.tool_use_id)];
  const input = isRecord(payload.tool_input) ? payload.tool_input : {};
  const folder = payloadText(payload.cwd);
  if (tool === 'Bash' && typeof input.command === 'string') {
    const shell = payloadText(input.shell) || loginShell();
    const call = { command: input.command, folder, shell, callId: callId || undefined };
    return script === 'post-shell'
      ? { kind: 'outcome', outcome: outcomeOf(payload), ...call }
      : { kind: 'command', ...call };
  }
  if (tool === 'apply_patch') return patchOf(input.command, callId, (path) => callFolder(folder, path));
  return tool.startsWith('mcp__') ? { kind: 'mcp-call', callId, tool, input } : sessionOf(payload.source);
}

export const codec: HookCodec = {
  agent: 'codex',
  parse(script, payload, env) {
    // The payload's `cwd` is the call's `workdir`. The hook itself is started in the session's folder.
    const cwd = payloadText(payload.workspace_cwd) || env.PWD || payloadText(payload.cwd);
    const source = eventSource('codex', payload.session_id, cwd, process.ppid, payload.transcript_path);
    const caller = { ...source.caller, agentId: payloadText(payload.agent_id) || undefined };
    return { ...source, caller, ...detailOf(script, payload) };
  },
  answer: ({ objection, notice, context }, payload) => ({
    systemMessage: notice,
    hookSpecificOutput: (objection ?? context) && {
      hookEventName: payload.hook_event_name,
      permissionDecision: objection && 'deny',
      permissionDecisionReason: objection?.reason,
      additionalContext: context,
    },
  }),
};
