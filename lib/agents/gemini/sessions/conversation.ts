import { basename, dirname, join, resolve } from 'node:path';
import { ANY_LINE, type LineSearch, searchLines, storedText } from '../../../formats/json-lines-search.ts';
import { fromOpenFile, type Line, type OpenFile, readRange } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { namesIn } from '../../../system/files.ts';
import type { CallResult, ConversationReader, Message, ToolCall } from '../../contract/conversation.ts';
import { blocksOf, pathField, recordField, textField, textOf } from '../../shared/transcripts/fields.ts';
import { fileInCall, patchIn } from '../../shared/transcripts/tool-edits.ts';
import { namesPattern, timeOf, unreadableIn } from '../../shared/transcripts/transcript-reader.ts';
import { isOneObject, messagesIn, oneObjectAsLines } from './chat.ts';
import { promptOf } from './prompt.ts';

interface StoredMessage {
  message: Line;
  isRewound: boolean;
}

const NO_MESSAGE = /^\{"\$patch"|"type":"user","content":\[\{"functionResponse"/;

const isCompaction = ({ type, content }: Line): boolean =>
  type === 'user' && /^\s*(<scratchpad>[^]*)?<state_snapshot>/.test(textOf(content));

/** Where the last state of each message is, in the order of their first. */
function locateMessages(file: OpenFile, search: LineSearch) {
  const places = new Map<unknown, { start: number; end: number; isRewound: boolean }>();
  // A compaction is followed at once by the messages that it keeps, under new ids.
  const restated = new Set<unknown>();
  let restatedUntil = -1;
  for (const { line, start, end } of searchLines(file, search)) {
    if (typeof line.$rewindTo === 'string') {
      const from = Math.max(0, [...places.keys()].indexOf(line.$rewindTo));
      for (const place of [...places.values()].slice(from)) place.isRewound = true;
    }
    for (const message of messagesIn(line)) {
      const isRestated = start <= restatedUntil && !places.has(message.id);
      if (isRestated || isCompaction(message)) restatedUntil = end;
      if (isRestated) restated.add(message.id);
      if (!restated.has(message.id)) places.set(message.id, { start, end, isRewound: false });
    }
  }
  return places;
}

function storedMessages(transcript: string, search: LineSearch): Iterable<StoredMessage> {
  if (isOneObject(transcript))
    return oneObjectAsLines(transcript)
      .flatMap(messagesIn)
      .map((message) => ({ message, isRewound: false }));
  const unless = search.pattern === ANY_LINE ? undefined : NO_MESSAGE;
  return fromOpenFile(transcript, function* (file) {
    let held = { start: -1, messages: [] as Line[] };
    for (const [id, { start, end, isRewound }] of locateMessages(file, { ...search, unless })) {
      if (start !== held.start)
        held = { start, messages: messagesIn(parseLine(readRange(file, start, end).toString()) ?? {}) };
      yield { message: held.messages.find((message) => message.id === id) ?? {}, isRewound };
    }
  });
}

function saidIn(message: Line): Message[] {
  const { type, content } = message;
  const timeMs = timeOf(message);
  const answer = Array.isArray(content) ? blocksOf(content).filter(({ thought }) => !thought) : content;
  const text = type === 'gemini' ? textOf(answer) : promptOf(message);
  if (text) return [{ role: type === 'gemini' ? 'agent' : 'user', text, timeMs }];
  const [, command] = /^I ran the following shell command:\n```sh\n([^]*?)\n```/.exec(textOf(content)) ?? [];
  return command ? [{ role: 'user', text: `!${command}`, timeMs, isLocal: true }] : [];
}

/** The client's own tools record a diff of what they changed. For a server's tool there are only the arguments. */
function resultOf(
  { status, result, resultDisplay }: Line,
  call: Omit<ToolCall, 'result'>,
): CallResult | undefined {
  if (status !== 'success' && status !== 'error' && status !== 'cancelled') return undefined;
  const response = recordField(recordField(blocksOf(result)[0]?.functionResponse).response);
  const output = textOf(response.output ?? response.error).replace(
    /^<(untrusted_context)>\n([^]*)\n<\/\1>$/,
    '$2',
  );
  if (call.command && /^Exit Code: [1-9]/m.test(output)) return { status: 'exited', output };
  if (status !== 'success') return { status: 'failed', output };
  const { fileDiff, filePath } = recordField(resultDisplay);
  const [path, diff] = [pathField(filePath) ?? fileInCall(call), textField(fileDiff)];
  return { status: 'succeeded', output, changes: path && diff ? [{ ...patchIn(diff), path }] : undefined };
}

const callsIn = ({ toolCalls }: Line, cwd = '/'): ToolCall[] =>
  blocksOf(toolCalls).map((stored) => {
    const [name, input] = [String(stored.name), recordField(stored.args)];
    const command = name === 'run_shell_command' ? textField(input.command) : undefined;
    const folder = (command && textField(input.dir_path ?? input.directory)) || '.';
    const call = { name, input, command, cwd: resolve(cwd, folder), timeMs: timeOf(stored) };
    return { ...call, result: () => resultOf(stored, call) };
  });

export const reader: ConversationReader = {
  *steps(_, { transcript, cwd }, reading = {}) {
    const search = { pattern: ANY_LINE, onUnreadable: unreadableIn(transcript, reading) };
    for (const { message, isRewound } of storedMessages(transcript, search)) {
      if (isCompaction(message)) yield { kind: 'compaction', timeMs: timeOf(message), isRewound };
      else for (const said of saidIn(message)) yield { kind: 'message', ...said, isRewound };
      for (const call of callsIn(message, cwd)) yield { kind: 'call', ...call, isRewound };
    }
  },
  *messages(_, { transcript }, { holding, ...reading } = {}) {
    const pattern = holding ? storedText(holding) : ANY_LINE;
    const search = { pattern, onUnreadable: unreadableIn(transcript, reading) };
    for (const { message } of storedMessages(transcript, search))
      if (!isCompaction(message)) yield* saidIn(message);
  },
  *calls(_, { transcript, cwd }, names) {
    for (const { message } of storedMessages(transcript, { pattern: namesPattern(names) }))
      yield* callsIn(message, cwd);
  },
  subagents(_, session) {
    const folder = join(dirname(session.transcript), session.id);
    return namesIn(folder)
      .filter((name) => /\.jsonl?$/.test(name))
      .map((name) => ({
        ...session,
        id: basename(name).replace(/\.jsonl?$/, ''),
        transcript: join(folder, name),
        auxiliary: true,
        parent: session.id,
      }));
  },
  open(_, { prompt, file, args, hasTerminal }) {
    if (!hasTerminal || args.some((word) => /^(-p|--prompt(=.*)?)$/s.test(word)))
      return { command: ['gemini', ...args], env: {}, readsInput: true };
    // The client reads only inside its workspace.
    const opening = [
      '--include-directories',
      dirname(file),
      '-i',
      `${prompt} @${file.replace(/[^\w/.-]/g, '\\$&')}`,
    ];
    return { command: ['gemini', ...opening, ...args], env: {}, readsInput: false };
  },
};
