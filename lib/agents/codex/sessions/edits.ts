// The tool calls of a rollout. The model's own lines are there in every version. Newer ones add an event for what
// really happened, and have only that for a call which the model made from a script.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Line } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { portablePath } from '../../../paths/windows.ts';
import { shellCommand } from '../../../system/text.ts';
import type { CallResult, FileChange, PathChange } from '../../contract/conversation.ts';
import type { Session } from '../../contract/sessions.ts';
import { pathField, recordField, textField, textOf } from '../../shared/transcripts/fields.ts';
import { changesInPatch, patchIn, wholeFilePatch } from '../../shared/transcripts/tool-edits.ts';
import type { RecordedCall } from '../../shared/transcripts/transcript-reader.ts';

const SHELLS = ['exec_command', 'shell', 'shell_command', 'container.exec'];

function commandLine(command: unknown): string | undefined {
  if (!Array.isArray(command)) return textField(command);
  const words = command.map(String);
  const [, script] = /^\S*sh\0-l?c\0([^\0]*)$/.exec(words.join('\0')) ?? [];
  return script ?? shellCommand(words);
}

function folderOf(given: unknown, cwd: string): string {
  const folder = textField(given) ?? '';
  return folder.startsWith('file:///') ? fileURLToPath(folder) : resolve(cwd, portablePath(folder));
}

function callByModel({ type, call_id, name, ...payload }: Line, cwd: string): RecordedCall | undefined {
  const id = textField(call_id);
  if (id === undefined || !String(type).endsWith('_call')) return undefined;
  const given = parseLine(textField(payload.arguments) ?? '') ?? payload.action ?? { input: payload.input };
  const input = recordField(given);
  const isShell = type === 'local_shell_call' || SHELLS.includes(String(name));
  return {
    id,
    name: String(name ?? type),
    input,
    command: isShell ? commandLine(input.cmd ?? input.command) : undefined,
    cwd: folderOf(input.workdir ?? input.working_directory, cwd),
  };
}

function changeOf({ type, content, unified_diff }: Line): FileChange {
  if (type === 'update') return patchIn(textField(unified_diff) ?? '');
  return wholeFilePatch(type === 'add' ? '+' : '-', textField(content) ?? '');
}

const reportedChanges = (changes: unknown): PathChange[] =>
  Object.entries(recordField(changes)).flatMap(([name, given]) => {
    const [change, path] = [recordField(given), pathField(name) ?? name];
    const movedTo = pathField(change.move_path);
    return [
      ...(movedTo ? [{ kind: 'touch' as const, path }] : []),
      { ...changeOf(change), path: movedTo ?? path },
    ];
  });

function callInEvent(payload: Line, cwd: string): RecordedCall | undefined {
  const item = payload.type === 'item_completed' ? recordField(payload.item) : payload;
  const status = item.status === 'completed' || item.success === true ? 'succeeded' : 'failed';
  const call = { id: String(item.id ?? item.call_id), input: {}, cwd };
  switch (item.type) {
    case 'FileChange':
    case 'patch_apply_end': {
      const output = textOf(item.stderr) || textOf(item.stdout);
      return {
        ...call,
        name: 'apply_patch',
        own: { status, output, changes: reportedChanges(item.changes) },
      };
    }
    case 'CommandExecution': {
      const hasExited = item.status === 'failed' && Number(item.exit_code) > 0;
      const own = { status: hasExited ? 'exited' : status, output: textOf(item.aggregated_output) } as const;
      return {
        ...call,
        name: 'shell',
        command: commandLine(item.command),
        cwd: folderOf(item.cwd, cwd),
        own,
      };
    }
    case 'McpToolCall': {
      const own = { status, output: textOf(recordField(item.result).content) } as const;
      return { ...call, name: String(item.tool), input: recordField(item.arguments), own };
    }
    default:
      return undefined;
  }
}

export function callFinder({ cwd = '/', parent }: Session): (line: Line) => RecordedCall[] {
  const awaited = new Set<string>();
  return (line) => {
    const payload = recordField(line.payload);
    if (line.type === 'response_item') {
      const call = callByModel(payload, cwd);
      if (call) awaited.add(call.id);
      return call ? [call] : [];
    }
    // A subagent may start with a copy of its parent's events.
    const call = parent === undefined || payload.thread_id !== parent ? callInEvent(payload, cwd) : undefined;
    return call && !awaited.delete(call.id) ? [call] : [];
  };
}

/** What the model was told is JSON in early versions, and later text that starts with the exit status. */
function toldResult(told: unknown, { name, input, command, cwd }: RecordedCall): CallResult {
  const text = textOf(recordField(told).content ?? told);
  const { output = text, metadata } = parseLine(text) ?? {};
  const [, status] = /^(?:Exit code:|Process exited with code) (-?\d+)$/m.exec(text.slice(0, 300)) ?? [];
  const code = Number(recordField(metadata).exit_code ?? status ?? Number.NaN);
  const shown = textOf(output);
  if (name === 'apply_patch' || /(^|[\s;&])apply_?patch\s/.test(command ?? '')) {
    if (!/^Success\. Updated the following files/m.test(shown)) return { status: 'failed', output: shown };
    const [, folder] = /^\s*cd ['"]?([^'"&]+?)['"]? &&/.exec(command ?? '') ?? [];
    const words = Array.isArray(input.command) ? input.command : [command ?? input.input];
    return {
      status: 'succeeded',
      output: shown,
      changes: changesInPatch(`${String(words.at(-1))}\n`, folderOf(folder, cwd)),
    };
  }
  if (code > 0) return { status: 'exited', output: shown };
  const hasRun = code === 0 || /^Process running with session ID/m.test(text);
  const isRefused =
    command === undefined
      ? /^(err:|error|tool call (error|failed)|aborted|user (rejected|cancelled))|"isError":true/i.test(text)
      : !hasRun;
  return { status: isRefused ? 'failed' : 'succeeded', output: shown };
}

export function resultIn(line: Line, call: RecordedCall): CallResult | undefined {
  const payload = recordField(line.payload);
  if (line.type === 'response_item')
    return payload.call_id === call.id && 'output' in payload ? toldResult(payload.output, call) : undefined;
  const event = callInEvent(payload, call.cwd);
  return event?.id === call.id ? event.own : undefined;
}
