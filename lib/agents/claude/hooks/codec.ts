import { existsSync } from 'node:fs';
import { isRecord } from '../../../formats/json.ts';
import type { Environment } from '../../../system/environment.ts';
import type { CommandOutcome, EventDetail, HookScript, SessionCause } from '../../contract/events.ts';
import type { HookCodec, HookPayload } from '../../contract/hooks.ts';
import { editOf, payloadText as text } from '../../shared/hooks/hook-payload.ts';

const EDIT_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];

/** By the `source` of a session's start, or by the tool's name. */
const CAUSES = new Map<string, SessionCause>([
  ['resume', 'resumed'],
  ['fork', 'forked'],
  ['compact', 'compacted'],
  ['EnterWorktree', 'entered'],
  ['ExitWorktree', 'exited'],
]);

/** The client's own check of a command comes after the hooks, and is reported as the command's failure. */
const CLIENT_REFUSAL = /^(?:Error: )?This (?:session|agent) is isolated in .*Refusing to run it/s;

/** `response` is the Bash tool's result: an object, or the text of a failure. */
export function outcomeOfResponse(response: unknown): CommandOutcome {
  if (typeof response === 'string' && CLIENT_REFUSAL.test(response)) return { kind: 'refused' };
  if (!isRecord(response)) {
    const status = typeof response === 'string' && /^(?:Error: )?Exit code (\d{1,3})\b/.exec(response)?.[1];
    return status ? { kind: 'finished', status: Number(status) } : { kind: 'lost' };
  }
  const { backgroundTaskId, taskId: monitorTask, interrupted } = response;
  const task = backgroundTaskId ?? monitorTask;
  if (typeof task === 'string' && task !== '') return { kind: 'background', task };
  return interrupted === true ? { kind: 'lost' } : { kind: 'finished', status: 0 };
}

function outcomeOf(payload: HookPayload): CommandOutcome {
  if (payload.hook_event_name !== 'PostToolUseFailure') return outcomeOfResponse(payload.tool_response ?? {});
  return payload.is_interrupt === true ? { kind: 'lost' } : outcomeOfResponse(payload.error);
}

function detailOf(script: HookScript, payload: HookPayload, env: Environment): EventDetail {
  const [tool, callId] = [text(payload.tool_name), text(payload.tool_use_id)];
  const input = isRecord(payload.tool_input) ? payload.tool_input : {};
  const file = input.file_path ?? input.notebook_path;
  // The Monitor tool's command is reported as one of Bash too.
  if (tool === 'Bash' && typeof input.command === 'string') {
    const shell = [env.CLAUDE_CODE_SHELL, env.SHELL].find((path) => /bash|zsh/.test(path ?? ''));
    const call = { command: input.command, folder: text(payload.cwd), shell, callId: callId || undefined };
    return script === 'post-shell'
      ? { kind: 'outcome', outcome: outcomeOf(payload), ...call }
      : { kind: 'command', ...call };
  }
  if (EDIT_TOOLS.includes(tool) && typeof file === 'string') return editOf(tool, file, input, callId);
  if (script === 'pre-tool-use' && tool === 'ExitWorktree' && input.action === 'remove')
    return { kind: 'remove-worktree', tool };
  if (tool.startsWith('mcp__')) return { kind: 'mcp-call', callId, tool, input, server: payload.mcp_server };
  if (tool === 'ReadMcpResourceTool') return { kind: 'resource-read', uri: input.uri };
  return { kind: 'session', cause: CAUSES.get(tool || text(payload.source)) };
}

export const codec: HookCodec = {
  agent: 'claude',
  parse(script, payload, env) {
    const [cwd, transcript] = [text(payload.cwd), text(payload.transcript_path)];
    const agentId = (payload.agent_id ?? '') === '' ? undefined : text(payload.agent_id);
    return {
      agent: 'claude',
      caller: { sessionId: text(payload.session_id), agentId },
      cwd,
      launchFolder: env.CLAUDE_PROJECT_DIR ?? cwd,
      // On a resume the client can name a transcript that will never exist.
      transcript: payload.source === 'resume' && !existsSync(transcript) ? '' : transcript,
      client: Number(env.CLAUDE_PID) || undefined,
      canAsk: true,
      install: env.CLAUDE_PLUGIN_ROOT ? 'plugin' : 'settings',
      ...detailOf(script, payload, env),
    };
  },
  answer: ({ objection, block, notice, context }, payload) => ({
    systemMessage: notice,
    ...(block !== undefined && { decision: 'block', reason: block }),
    ...((objection ?? context) && {
      hookSpecificOutput: {
        hookEventName: text(payload.hook_event_name),
        permissionDecision: objection?.decision,
        permissionDecisionReason: objection?.reason,
        additionalContext: context,
      },
    }),
  }),
};
