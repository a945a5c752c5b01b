import { basename, dirname, join } from 'node:path';
import { type BytePattern, searchLines, storedText } from '../../../formats/json-lines-search.ts';
import { type Line, withOpenFile } from '../../../formats/json-lines.ts';
import { namesIn } from '../../../system/files.ts';
import type { ConversationReader, FileEvent, Message } from '../../contract/conversation.ts';
import { blocksOf, pathField, recordField, textField, textOf } from '../../shared/transcripts/fields.ts';
import { changesInCall, fileInCall, patchIn } from '../../shared/transcripts/tool-edits.ts';
import { namesPattern, timeOf } from '../../shared/transcripts/transcript-reader.ts';
import { isOneObject, messagesIn, oneObjectAsLines, promptOf } from './chat.ts';

/** What `pick` makes of the last state of each message whose line has the pattern, in the order of their first. */
function fromMessages<T>(transcript: string, pattern: BytePattern, pick: (message: Line) => T[]): T[] {
  const picked = new Map<unknown, T[]>();
  const take = (line: Line): void => {
    for (const message of messagesIn(line)) picked.set(message.id, pick(message));
  };
  if (isOneObject(transcript)) oneObjectAsLines(transcript).forEach(take);
  else {
    withOpenFile(transcript, (file) => {
      const unless = /^\{"\$patch"|"type":"user","content":\[\{"functionResponse"/;
      for (const { line } of searchLines(file, { pattern, unless })) take(line);
    });
  }
  return [...picked.values()].flat();
}

function saidIn(message: Line): Message[] {
  const { type, content } = message;
  const answer = Array.isArray(content) ? blocksOf(content).filter(({ thought }) => !thought) : content;
  const text = type === 'gemini' ? textOf(answer) : promptOf(message);
  return text ? [{ role: type === 'gemini' ? 'agent' : 'user', text, timeMs: timeOf(message) }] : [];
}

/** The client's own tools record a diff of what they changed. For a server's tool there are only the arguments. */
function eventsIn(toolCall: Line, cwd: string): FileEvent[] {
  if (toolCall.status !== 'success') return [];
  const call = { id: '', name: String(toolCall.name), input: recordField(toolCall.args) };
  const { fileDiff, filePath } = recordField(toolCall.resultDisplay);
  const [path, diff] = [pathField(filePath) ?? fileInCall(call, cwd), textField(fileDiff)];
  const changes = diff ? [patchIn(diff)] : changesInCall(call);
  return path ? changes.map((change) => ({ ...change, path, timeMs: timeOf(toolCall) })) : [];
}

export const reader: ConversationReader = {
  messages: (_, { transcript }, holding) =>
    fromMessages(transcript, holding ? storedText(holding) : /"type"/, saidIn),
  fileEvents: (_, { transcript, cwd = '/' }, names) =>
    fromMessages(transcript, namesPattern(names), ({ toolCalls }) =>
      blocksOf(toolCalls).flatMap((call) => eventsIn(call, cwd)),
    ),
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
};
