// How a shell call ended, as Claude Code tells it to a hook or writes it in the transcript.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { projectsFolder } from '../agents/claude/sessions/slug.ts';
import { type Line, linesForward, pickFrom, withOpenFile } from '../formats/json-lines.ts';
import { isRecord } from '../formats/json.ts';
import type { Root } from '../store/root.ts';
import { namesIn } from '../system/files.ts';
import { unlessMissing } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';
import type { Slot } from './slot.ts';

export type Outcome =
  | { kind: 'finished'; status: number }
  | { kind: 'background'; task: string }
  /** It never started. */
  | { kind: 'refused' }
  /** It was interrupted or killed, and may or may not have taken effect. */
  | { kind: 'lost' };

/** A shell reports a signal as 128 plus its number. 129 is left out, since git ends with it for wrong usage. */
const outcomeOfStatus = (status: number): Outcome =>
  status > 129 && status < 160 ? { kind: 'lost' } : { kind: 'finished', status };

/** `response` is the tool's result: an object, or the text of a failure. */
export function outcomeOfResponse(response: unknown): Outcome {
  if (!isRecord(response)) {
    const status = typeof response === 'string' && /^(?:Error: )?Exit code (\d{1,3})\b/.exec(response)?.[1];
    return status ? outcomeOfStatus(Number(status)) : { kind: 'lost' };
  }
  const { backgroundTaskId: task, interrupted } = response;
  if (typeof task === 'string' && task !== '') return { kind: 'background', task };
  return interrupted === true ? { kind: 'lost' } : { kind: 'finished', status: 0 };
}

function blockOf({ message }: Line, key: 'id' | 'tool_use_id', callId: string): Line | undefined {
  const blocks: unknown[] = isRecord(message) && Array.isArray(message.content) ? message.content : [];
  return blocks.filter(isRecord).find((block) => block[key] === callId);
}

/** A subagent's transcript keeps only what the model was shown. */
function outcomeOfResult(line: Line, { content, is_error: failed }: Line): Outcome {
  if (isRecord(line.toolUseResult)) return outcomeOfResponse(line.toolUseResult);
  if (failed === true || typeof content !== 'string') return outcomeOfResponse(content);
  return outcomeOfResponse({
    backgroundTaskId: /^Command .*background.{0,20}\bID: (\w+)/.exec(content)?.[1],
  });
}

function outcomeOfCall(lines: Iterable<Line>, { callId, consumedAt }: Slot): Outcome | undefined {
  let started = false;
  for (const line of lines) {
    if (!(Date.parse(String(line.timestamp)) >= consumedAt)) continue;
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

function outcomeOfNotification(line: Line): Outcome | undefined {
  const queued = isRecord(line.attachment) ? line.attachment.prompt : undefined;
  const text = line.type === 'queue-operation' ? line.content : queued;
  if (typeof text !== 'string' || !text.startsWith('<task-notification>')) return undefined;
  const ending = /<status>(\w+)</.exec(text)?.[1];
  if (ending === undefined) return undefined;
  const status = /exit code (\d{1,3})\)?<\/summary>/.exec(text)?.[1];
  if (ending === 'completed') return outcomeOfStatus(Number(status ?? 0));
  return ending === 'failed' && status ? outcomeOfStatus(Number(status)) : { kind: 'lost' };
}

/** The files that may tell of a slot's call. They move between folders as a session changes worktree. */
export function transcriptsOf(root: Root, { session, subagent }: Slot): string[] {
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
  read: (lines: Iterable<Line>) => Outcome | undefined,
): Outcome | undefined {
  for (const path of files) {
    const outcome = unlessMissing(() => withOpenFile(path, (file) => read(linesForward(file, needle))));
    if (outcome) return outcome;
  }
  return undefined;
}

/** Undefined while the transcripts hold no result for the call. */
export function recordedOutcome(files: string[], slot: Slot): Outcome | undefined {
  // A subagent can share a call id with its parent, whose transcript is only read for a task's end.
  const own = files.filter((file) => slot.subagent === null || !file.endsWith(`/${slot.session}.jsonl`));
  const outcome = search(own, JSON.stringify(slot.callId), (lines) => outcomeOfCall(lines, slot));
  if (outcome?.kind !== 'background') return outcome;
  const notified = search(files, `<task-id>${outcome.task}<`, (lines) =>
    pickFrom(lines, outcomeOfNotification),
  );
  return notified ?? outcome;
}
