// What a session's tool calls did to files, worked out in the same way for every agent.
import { basename } from 'node:path';
import type { FileEvent, PathChange, ToolCall } from '../../agents/contract/conversation.ts';
import type { Session } from '../../agents/contract/sessions.ts';
import { changesInCall, fileInCall } from '../../agents/shared/transcripts/tool-edits.ts';
import type { Root } from '../../store/root.ts';
import { readerOf, withSubagents } from '../conversation.ts';
import { changesByCommand } from './shell-edits.ts';

const LINE_NUMBERS = /^ *\d+(?:[\t→]|[:|] )/gm;

/** Nothing for a call that failed. */
export function changesBy(root: Root, call: ToolCall): PathChange[] {
  const { command, cwd, name } = call;
  if (command !== undefined)
    return changesByCommand(command, { cwd, home: root.env.HOME }, () => call.result());
  const asked = changesInCall(call);
  const result = asked.length > 0 || name.includes('patch') ? call.result() : undefined;
  return result?.status === 'succeeded' ? (result.changes ?? asked) : [];
}

/** Any call that names a file may have shown it, be it a reading tool or `cat`. */
const mayShow = (call: ToolCall, path: string): boolean =>
  (fileInCall(call) ?? path) === path &&
  JSON.stringify(call.command ?? call.input).includes(JSON.stringify(basename(path)).slice(1, -1));

/** The changes to files with these base names. Before one that is no diff comes what the agent had seen of the file. */
export function eventsIn(root: Root, calls: Iterable<ToolCall>, names: string[]): FileEvent[] {
  const wanted = new Set(names);
  const events: FileEvent[] = [];
  const others: ToolCall[] = [];
  const othersRead = new Map<string, number>();
  for (const call of calls) {
    const changes = changesBy(root, call);
    for (const change of changes.filter(({ path }) => wanted.has(basename(path)))) {
      const { kind, path } = change;
      if (kind === 'write' || kind === 'replace') {
        for (const other of others.slice(othersRead.get(path)).filter((each) => mayShow(each, path))) {
          const { status = 'failed', output = '' } = other.result() ?? {};
          if (status !== 'failed')
            events.push({ kind: 'read', text: output.replace(LINE_NUMBERS, ''), path, timeMs: other.timeMs });
        }
        othersRead.set(path, others.length);
      }
      events.push({ ...change, timeMs: call.timeMs });
    }
    if (changes.length === 0 || call.command !== undefined) others.push(call);
  }
  return events;
}

export interface Scope {
  /** Base names of the files that matter. */
  names?: string[] | undefined;
  /** Listed sessions, among which some agents' subagents are. */
  among?: Session[] | undefined;
}

/** What a session and its subagents did to some files, oldest first. */
export async function fileEventsOf(
  root: Root,
  session: Session,
  { names, among = [] }: Scope & { names: string[] },
): Promise<FileEvent[]> {
  const reader = await readerOf(session);
  return withSubagents(root, reader, session, among)
    .flatMap((maker) => eventsIn(root, reader?.calls(root, maker, names) ?? [], names))
    .sort((a, b) => a.timeMs - b.timeMs);
}

/** The files that a session and its subagents changed or deleted, by their recorded paths, with the last time of each. */
export async function changedFiles(
  root: Root,
  session: Session,
  { names, among = [] }: Scope = {},
): Promise<Map<string, number>> {
  const reader = await readerOf(session);
  const files = new Map<string, number>();
  for (const maker of withSubagents(root, reader, session, among)) {
    for (const call of reader?.calls(root, maker, names) ?? []) {
      for (const { path } of changesBy(root, call))
        if (names?.includes(basename(path)) ?? true)
          files.set(path, Math.max(call.timeMs, files.get(path) ?? 0));
    }
  }
  return files;
}
