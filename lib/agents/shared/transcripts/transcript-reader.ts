// The parts of a ConversationReader that all transcripts in JSON Lines share.
import {
  ANY_LINE,
  type BytePattern,
  searchLines,
  storedExactly,
  storedText,
} from '../../../formats/json-lines-search.ts';
import { fromOpenFile, type Line, type OpenFile } from '../../../formats/json-lines.ts';
import type {
  CallResult,
  ConversationReader,
  Message,
  Reading,
  Step,
  ToolCall,
} from '../../contract/conversation.ts';
import type { Session } from '../../contract/sessions.ts';
import type { Root } from '../../../store/root.ts';
import type { Span } from './branches.ts';
import { textField } from './fields.ts';

/** With more names than this, one pattern for them all is slower than parsing every call. */
const MAX_NAMES = 40;

export const timeOf = (line: Line): number => Date.parse(textField(line.timestamp) ?? '');

export function namesPattern(names: string[] | undefined): BytePattern {
  if (names === undefined || names.length > MAX_NAMES) return ANY_LINE;
  return names.length === 1 ? storedExactly(names.join('')) : storedText(...names);
}

export const unreadableIn =
  (transcript: string, { onUnreadable }: Reading) =>
  (start: number): void =>
    onUnreadable?.(`${transcript} ${start}`);

export type Said = Omit<Message, 'timeMs'>;

/** `own` is its result, if the same line has that. */
export type RecordedCall = Omit<ToolCall, 'timeMs' | 'result'> & { id: string; own?: CallResult };

/** A file of a conversation, which has all of it or the first `size` bytes. */
export interface TranscriptPart {
  transcript: string;
  size?: number;
  /** From this offset on it was rewound. */
  keptUntil?: number;
}

/** For a transcript in which a tool call is one line, and its result the same line or a later one. */
interface TranscriptFormat {
  messageIn(line: Line, session: Session): Said | undefined;
  /** Gives a function that is shown the lines of one file, in order. */
  callFinder(session: Session): (line: Line) => RecordedCall[];
  resultIn(line: Line, call: RecordedCall): CallResult | undefined;
  isCompaction(line: Line): boolean;
  rewoundIn(file: OpenFile, session: Session): Span[];
  /** The starts of lines that surely hold no message, and no call. They only save time. */
  notMessage: RegExp;
  notCall: RegExp;
  /** Where the conversation is not just the session's transcript. */
  partsOf?(root: Root, session: Session): TranscriptPart[];
}

function resultOf(
  file: OpenFile,
  format: TranscriptFormat,
  call: RecordedCall,
  from: number,
): CallResult | undefined {
  for (const { line } of searchLines(file, { pattern: storedExactly(call.id), from })) {
    const result = format.resultIn(line, call);
    if (result) return result;
  }
  return undefined;
}

export function transcriptReader(
  format: TranscriptFormat,
): Pick<ConversationReader, 'steps' | 'messages' | 'calls'> {
  function* fromParts<T>(
    root: Root,
    session: Session,
    read: (file: OpenFile, part: TranscriptPart) => Iterable<T>,
  ): Generator<T> {
    for (const part of format.partsOf?.(root, session) ?? [{ transcript: session.transcript }])
      yield* fromOpenFile(part.transcript, (file) => read({ ...file, size: part.size ?? file.size }, part));
  }

  const withResult = (file: OpenFile, call: RecordedCall, line: Line, end: number): ToolCall => ({
    ...call,
    timeMs: timeOf(line),
    result: () => (call.own ??= resultOf(file, format, call, end)),
  });

  return {
    steps: (root, session, reading = {}) =>
      fromParts(root, session, function* (file, { transcript, keptUntil = Infinity }): Generator<Step> {
        const rewound = [...format.rewoundIn(file, session), { start: keptUntil, end: Infinity }];
        const callsIn = format.callFinder(session);
        const search = { pattern: ANY_LINE, onUnreadable: unreadableIn(transcript, reading) };
        for (const { line, start, end } of searchLines(file, search)) {
          const isRewound = rewound.some((span) => span.start <= start && start < span.end);
          const [said, timeMs] = [format.messageIn(line, session), timeOf(line)];
          if (format.isCompaction(line)) yield { kind: 'compaction', timeMs, isRewound };
          if (said) yield { kind: 'message', ...said, timeMs, isRewound };
          for (const call of callsIn(line))
            yield { kind: 'call', ...withResult(file, call, line, end), isRewound };
        }
      }),

    messages: (root, session, { holding, ...reading } = {}) =>
      fromParts(root, session, function* (file, { transcript }) {
        for (const { line } of searchLines(file, {
          pattern: holding ? storedText(holding) : ANY_LINE,
          unless: format.notMessage,
          onUnreadable: unreadableIn(transcript, reading),
        })) {
          const said = format.messageIn(line, session);
          if (said) yield { ...said, timeMs: timeOf(line) };
        }
      }),

    calls: (root, session, names) =>
      fromParts(root, session, function* (file) {
        const callsIn = format.callFinder(session);
        const search = { pattern: namesPattern(names), unless: format.notCall };
        for (const { line, end } of searchLines(file, search))
          for (const call of callsIn(line)) yield withResult(file, call, line, end);
      }),
  };
}
