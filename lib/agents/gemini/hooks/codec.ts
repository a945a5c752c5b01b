import { isRecord } from '../../../formats/json.ts';
import type { CommandOutcome, EventDetail, HookScript } from '../../contract/events.ts';
import { callFolder, editOf, eventSource, payloadText, sessionOf } from '../../shared/hooks/hook-payload.ts';
import type { HookCodec, HookPayload } from '../../contract/hooks.ts';
import { callIdFor } from './call-id.ts';

export const SHELL_TOOL = 'run_shell_command';

/** The client's own lines follow the output. A command that was cancelled, or sent to the background, has none. */
const ENDING =
  /^(?:<\w+>\n)?Output: [^]*?(?:\nExit Code: (\d+))?(\nSignal: \w+)?(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: \d+)?(?:\n<\/\w+>)?$/;

function outcomeOf(response: unknown): CommandOutcome {
  const content = isRecord(response) ? response.llmContent : undefined;
  const ending = typeof content === 'string' ? ENDING.exec(content) : null;
  return ending && !ending[2] ? { kind: 'finished', status: Number(ending[1] ?? 0) } : { kind: 'lost' };
}

function detailOf(script: HookScript, payload: HookPayload, cwd: string): EventDetail {
  const input = isRecord(payload.tool_input) ? payload.tool_input : {};
  const { command } = input;
  if (payload.tool_name === SHELL_TOOL && typeof command === 'string') {
    const call = { command, folder: callFolder(cwd, input.dir_path), shell: 'bash', defersContext: true };
    return script === 'post-shell'
      ? { kind: 'outcome', outcome: outcomeOf(payload.tool_response), callId: undefined, ...call }
      : { kind: 'command', callId: callIdFor(command), ...call };
  }
  const isEdit = payload.tool_name === 'write_file' || payload.tool_name === 'replace';
  return isEdit
    ? editOf(String(payload.tool_name), payloadText(input.file_path), input)
    : sessionOf(payload.source);
}

export const codec: HookCodec = {
  agent: 'gemini',
  parse(script, payload) {
    const cwd = payloadText(payload.cwd);
    // The client deletes the chat of a session in which nothing was said.
    const transcript = script === 'session-start' ? '' : payload.transcript_path;
    return {
      ...eventSource('gemini', payload.session_id, cwd, process.ppid, transcript),
      ...detailOf(script, payload, cwd),
    };
  },
  answer: ({ objection, notice, context }) => ({
    systemMessage: notice,
    hookSpecificOutput: context && { additionalContext: context },
    ...(objection && { decision: 'deny', reason: objection.reason }),
  }),
};
