// How a shell call ended, as Codex writes it in the rollout.
import { type Line, linesBackward, withOpenFile } from '../../../formats/json-lines.ts';
import { isRecord } from '../../../formats/json.ts';
import { unlessMissing } from '../../../system/refusal.ts';
import type { CommandOutcome } from '../../contract/events.ts';
import { payloadText } from '../../shared/hooks/hook-payload.ts';
import type { CommandLog, LoggedCommand } from '../../contract/hooks.ts';
import { listRollouts } from '../sessions/store.ts';

function outcomeOfItem({ status, exit_code: code }: Line): CommandOutcome {
  if (status === 'declined') return { kind: 'refused' };
  return typeof code === 'number' && code >= 0 ? { kind: 'finished', status: code } : { kind: 'lost' };
}

/** What the model was told. Only the lines before `Output:` are the client's own. */
function outcomeOfOutput(output: string): CommandOutcome {
  const [head = ''] = output.split('\nOutput:', 1);
  if (
    /^Command blocked by PreToolUse hook|^.{0,80}\b(rejected|Rejected\(|blocked by policy)|^approval policy is/.test(
      head,
    )
  )
    return { kind: 'refused' };
  const status = /^(?:Process exited with code|Exit code:) (\d+)$/m.exec(head)?.[1];
  if (status !== undefined) return { kind: 'finished', status: Number(status) };
  const task = /^Process running with session ID (\d+)$/m.exec(head)?.[1];
  return task === undefined ? { kind: 'lost' } : { kind: 'background', task };
}

function outcomeIn(lines: Iterable<Line>, { callId, startedMs }: LoggedCommand): CommandOutcome | undefined {
  let told: CommandOutcome | undefined;
  for (const { payload, timestamp } of lines) {
    if (Date.parse(String(timestamp)) < startedMs) break;
    if (!isRecord(payload)) continue;
    const { type, item, call_id: answered, output } = payload;
    if (type === 'item_completed' && isRecord(item) && item.type === 'CommandExecution' && item.id === callId)
      return outcomeOfItem(item);
    if (type === 'function_call_output' && answered === callId) told = outcomeOfOutput(payloadText(output));
  }
  return told;
}

export const commandLog: CommandLog = {
  // A subagent is a thread with a rollout of its own.
  files: (root, { sessionId, agentId }) =>
    listRollouts(root)
      .filter(({ id, transcript }) => id === (agentId ?? sessionId) && transcript.endsWith('.jsonl'))
      .map(({ transcript }) => transcript),
  outcome: (files, command) =>
    files
      .map((path) =>
        unlessMissing(() =>
          withOpenFile(path, (file) =>
            outcomeIn(linesBackward(file, JSON.stringify(command.callId)), command),
          ),
        ),
      )
      .find(Boolean),
};
