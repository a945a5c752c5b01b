// The parts of a ConversationReader that all transcripts in JSON Lines share.
import { closeSync, fstatSync, openSync } from 'node:fs';
import { basename } from 'node:path';
import {
  type BytePattern,
  searchLines,
  storedExactly,
  storedText,
} from '../../../formats/json-lines-search.ts';
import { type Line, type OpenFile, withOpenFile } from '../../../formats/json-lines.ts';
import type { ConversationReader, FileChange, FileEvent, Message } from '../../contract/conversation.ts';
import { textField } from './fields.ts';
import { changesInCall, fileInCall, type RecordedCall } from './tool-edits.ts';

/** With more names than this, one pattern for them all is slower than parsing every call. */
const MAX_NAMES = 40;

const ANY_LINE = /"/;

export const timeOf = (line: Line): number => Date.parse(textField(line.timestamp) ?? '');

export function namesPattern(names: string[]): BytePattern {
  if (names.length > MAX_NAMES) return ANY_LINE;
  return names.length === 1 ? storedExactly(names.join('')) : storedText(...names);
}

export interface MessageFormat {
  messageIn: (line: Line, isSubagent: boolean) => Omit<Message, 'timeMs'> | undefined;
  /** The start of lines that are surely no message. It only saves time. */
  notMessage: RegExp;
}

export const messageReader = ({ messageIn, notMessage }: MessageFormat): ConversationReader['messages'] =>
  function* (_, { transcript, parent }, holding) {
    const descriptor = openSync(transcript, 'r');
    try {
      const { size, mtimeMs } = fstatSync(descriptor);
      const search = { pattern: holding ? storedText(holding) : ANY_LINE, unless: notMessage };
      for (const { line } of searchLines({ descriptor, size, modifiedMs: mtimeMs }, search)) {
        const message = messageIn(line, parent !== undefined);
        if (message) yield { ...message, timeMs: timeOf(line) };
      }
    } finally {
      closeSync(descriptor);
    }
  };

export interface RecordedResult {
  failed: boolean;
  /** What the agent was shown, without line numbers. */
  text: string;
  /** The client's own account of the change, if it keeps one. */
  change?: FileChange | undefined;
}

export interface ToolFormat {
  callsIn(line: Line): RecordedCall[];
  /** The start of lines that surely hold no call. It only saves time. */
  notCall: RegExp;
  resultIn(line: Line, call: RecordedCall): RecordedResult | undefined;
}

type FoundCall = RecordedCall & { end: number; timeMs: number };

function resultOf(file: OpenFile, format: ToolFormat, call: FoundCall): RecordedResult | undefined {
  for (const { line } of searchLines(file, { pattern: storedExactly(call.id), from: call.end })) {
    const result = format.resultIn(line, call);
    if (result) return result.failed ? undefined : result;
  }
  return undefined;
}

/** For a transcript in which a tool call is one line, and its result a later one. */
export const toolEventReader =
  (format: ToolFormat): ConversationReader['fileEvents'] =>
  (_, { transcript, cwd = '/' }, names) =>
    withOpenFile(transcript, (file) => {
      const wanted = new Set(names);
      const events: FileEvent[] = [];
      let others: FoundCall[] = [];

      /** Any call that names the file may have shown it, be it a reading tool or `cat`. */
      function takeReads(path: string): FileEvent[] {
        const named = others.filter(({ input }) =>
          JSON.stringify(input).includes(JSON.stringify(basename(path)).slice(1, -1)),
        );
        others = others.filter((call) => !named.includes(call));
        return named
          .filter((call) => (fileInCall(call, cwd) ?? path) === path)
          .map((call) => ({
            kind: 'read',
            text: resultOf(file, format, call)?.text ?? '',
            path,
            timeMs: call.timeMs,
          }));
      }

      for (const { line, end } of searchLines(file, {
        pattern: namesPattern(names),
        unless: format.notCall,
      })) {
        for (const call of format.callsIn(line).map((each) => ({ ...each, end, timeMs: timeOf(line) }))) {
          const [path, asked] = [fileInCall(call, cwd), changesInCall(call)];
          if (asked.length === 0) others.push(call);
          if (asked.length === 0 || path === undefined || !wanted.has(basename(path))) continue;
          const result = resultOf(file, format, call);
          if (!result) continue;
          if (!result.change) events.push(...takeReads(path));
          for (const change of result.change ? [result.change] : asked)
            events.push({ ...change, path, timeMs: call.timeMs });
        }
      }
      return events;
    });
