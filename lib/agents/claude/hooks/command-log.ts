// How a shell call ended, as Claude Code writes it in the transcript.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Line, linesForward, pickFrom, withOpenFile } from '../../../formats/json-lines.ts';
import { isRecord } from '../../../formats/json.ts';
import type { Caller } from '../../../store/cwd-records.ts';
import type { Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';
import { unlessMissing } from '../../../system/refusal.ts';
import { isPlainName } from '../../../system/text.ts';
import type { CommandOutcome } from '../../contract/events.ts';
import type { CommandLog, LoggedCommand } from '../../contract/hooks.ts';
import { projectsFolder } from '../sessions/slug.ts';
import { outcomeOfResponse } from './codec.ts';

function blockOf({ message }: Line, key: 'id' | 'tool_use_id', callId: string): Line | undefined {
  const blocks: unknown[] = isRecord(message) && Array.isArray(message.content) ? message.content : [];
  return blocks.filter(isRecord).find((block) => block[key] === callId);
}

/** A subagent's transcript keeps only what the model was shown. */
function outcomeOfResult(line: Line, { content, is_error: failed }: Line): CommandOutcome {
  if (isRecord(line.toolUseResult)) return outcomeOfResponse(line.toolUseResult);
  if (failed === true || typeof content !== 'string') return outcomeOfResponse(content);
  return outcomeOfResponse({
    backgroundTaskId: /^(?:Command .*background.{0,20}\bID:|Monitor started \(task) (\w+)/.exec(content)?.[1],
  });
}

function outcomeOfCall(
  lines: Iterable<Line>,
  { callId, startedMs }: LoggedCommand,
): CommandOutcome | undefined {
  let started = false;
  for (const line of lines) {
    if (!(Date.parse(String(line.timestamp)) >= startedMs)) continue;
    // The id has come round again, and what follows belongs to another call.
    if (blockOf(line, 'id', callId)) return { kind: 'lost' };
    started ||= line.type === 'call-started' && line.toolUseId === callId;
    const result = blockOf(line, 'tool_use_id', callId);
    if (!result) continue;
    const allowed = isRecord(line.permissionDecision) && line.permissionDecision.decision === 'accept';
    if (line.toolDenialKind) return { kind: started || allowed ? 'lost' : 'refused' };
    return outcomeOfResult(line, result);
  }
  return undefined;
}

function outcomeOfNotification(line: Line): CommandOutcome | undefined {
  const queued = isRecord(line.attachment) ? line.attachment.prompt : undefined;
  const text = line.type === 'queue-operation' ? line.content : queued;
  if (typeof text !== 'string' || !text.startsWith('<task-notification>')) return undefined;
  const ending = /<status>(\w+)</.exec(text)?.[1];
  // A monitor that expires is killed, and gets no status.
  if (ending === undefined) return text.includes('<event>[Monitor expired ') ? { kind: 'lost' } : undefined;
  const status = /exit (?:code )?(\d{1,3})\)?<\/summary>/.exec(text)?.[1];
  if (ending === 'completed') return { kind: 'finished', status: Number(status ?? 0) };
  return ending === 'failed' && status ? { kind: 'finished', status: Number(status) } : { kind: 'lost' };
}

/** Transcripts move between folders as a session changes worktree. */
function transcriptsOf(root: Root, { sessionId: session, agentId: subagent }: Caller): string[] {
  if (!isPlainName(session)) return [];
  const projects = projectsFolder(root);
  const own = isPlainName(subagent) ? [join(session, 'subagents', `agent-${subagent}.jsonl`)] : [];
  return namesIn(projects)
    .flatMap((slug) => [...own, `${session}.jsonl`].map((name) => join(projects, slug, name)))
    .filter((file) => existsSync(file));
}

function search(
  files: string[],
  needle: string,
  read: (lines: Iterable<Line>) => CommandOutcome | undefined,
): CommandOutcome | undefined {
  for (const path of files) {
    const outcome = unlessMissing(() => withOpenFile(path, (file) => read(linesForward(file, needle))));
    if (outcome) return outcome;
  }
  return undefined;
}

function recordedOutcome(files: string[], command: LoggedCommand): CommandOutcome | undefined {
  const { sessionId, agentId } = command.caller;
  // A subagent can share a call id with its parent, whose transcript is only read for a task's end.
  const own = files.filter((file) => agentId === undefined || !file.endsWith(`/${sessionId}.jsonl`));
  const outcome = search(own, JSON.stringify(command.callId), (lines) => outcomeOfCall(lines, command));
  if (outcome?.kind !== 'background') return outcome;
  const notified = search(files, `<task-id>${outcome.task}<`, (lines) =>
    pickFrom(lines, outcomeOfNotification),
  );
  return notified ?? outcome;
}

export const commandLog: CommandLog = { files: transcriptsOf, outcome: recordedOutcome };
