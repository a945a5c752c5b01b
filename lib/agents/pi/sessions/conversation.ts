import type { Line } from '../../../formats/json-lines.ts';
import type { ConversationReader, FileChange } from '../../contract/conversation.ts';
import { blocksOf, recordField, textField, textOf } from '../../shared/transcripts/fields.ts';
import type { RecordedCall } from '../../shared/transcripts/tool-edits.ts';
import {
  type MessageFormat,
  messageReader,
  type RecordedResult,
  toolEventReader,
} from '../../shared/transcripts/transcript-reader.ts';
import { promptOf } from './scan.ts';

const TOOL_RESULT = /"message":\{"role":"toolResult"/;

const messageIn: MessageFormat['messageIn'] = (line) => {
  const { role, content } = recordField(line.message);
  const text = role === 'assistant' ? textOf(content) : promptOf(line);
  return text ? { role: role === 'assistant' ? 'agent' : 'user', text } : undefined;
};

const callsIn = (line: Line): RecordedCall[] =>
  blocksOf(recordField(line.message).content).flatMap(({ type, id, name, arguments: input }) =>
    type === 'toolCall' && typeof id === 'string'
      ? [{ id, name: String(name), input: recordField(input) }]
      : [],
  );

/** pi numbers the lines of a diff after their sign, as in `+12 text`, and puts `...` between hunks. */
const numberedPatch = (diff: string): FileChange => ({
  kind: 'patch',
  hunks: diff
    .split(/^ +\.\.\.$/m)
    .map((hunk) => [...hunk.matchAll(/^([-+ ]) *\d+ (.*)$/gm)].map(([, sign, text]) => `${sign}${text}`)),
});

function resultIn(line: Line, { id }: RecordedCall): RecordedResult | undefined {
  const { role, toolCallId, isError, content, details } = recordField(line.message);
  if (role !== 'toolResult' || toolCallId !== id) return undefined;
  const diff = textField(recordField(details).diff);
  return { failed: isError === true, text: textOf(content), change: diff ? numberedPatch(diff) : undefined };
}

export const reader: ConversationReader = {
  messages: messageReader({ messageIn, notMessage: TOOL_RESULT }),
  fileEvents: toolEventReader({ callsIn, resultIn, notCall: TOOL_RESULT }),
};
