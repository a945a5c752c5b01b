import { basename, join } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import type { ConversationReader, FileChange } from '../../contract/conversation.ts';
import { blocksOf, pathField, recordField, textOf } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import { type RecordedCall, wholeFilePatch } from '../../shared/transcripts/tool-edits.ts';
import {
  type MessageFormat,
  messageReader,
  type RecordedResult,
  toolEventReader,
} from '../../shared/transcripts/transcript-reader.ts';
import { transcriptsUnder } from './scan.ts';
import { promptOf } from './transcript.ts';

const TOOL_RESULT = String.raw`"content":\[\{"(tool_use_id"|type":"tool_result")`;
const BOOKKEEPING = String.raw`^\{"type":"(api-request|file-history)|"attachment":\{"type":"(?!queued_command)`;

const messageIn: MessageFormat['messageIn'] = (line, isSubagent) => {
  if (line.isSidechain === true && !isSubagent) return undefined;
  const { content, model } = recordField(line.message);
  // The client writes its own errors as answers of this model.
  const isAnswer = line.type === 'assistant' && model !== '<synthetic>';
  const text = isAnswer ? textOf(content) : promptOf(line);
  return text ? { role: isAnswer ? 'agent' : 'user', text } : undefined;
};

const callsIn = (line: Line): RecordedCall[] =>
  blocksOf(line.type === 'assistant' && recordField(line.message).content).flatMap(
    ({ type, id, name, input }) =>
      type === 'tool_use' && typeof id === 'string'
        ? [{ id, name: String(name), input: recordField(input), cwd: pathField(line.cwd) }]
        : [],
  );

/** A subagent's transcript has no such record. */
function recordedChange({ type, content, structuredPatch }: Line): FileChange | undefined {
  if (type === 'create' && typeof content === 'string') return wholeFilePatch('+', content);
  if (!Array.isArray(structuredPatch)) return undefined;
  const hunks = blocksOf(structuredPatch).map(({ lines }) =>
    (Array.isArray(lines) ? lines : []).map(String).filter((line) => !line.startsWith('\\')),
  );
  return { kind: 'patch', hunks };
}

function resultIn(line: Line, { id }: RecordedCall): RecordedResult | undefined {
  const block = blocksOf(line.type === 'user' && recordField(line.message).content).find(
    ({ tool_use_id }) => tool_use_id === id,
  );
  return (
    block && {
      failed: block.is_error === true,
      text: textOf(block.content).replace(/^ *\d+[\t→]/gm, ''),
      change: recordedChange(recordField(line.toolUseResult)),
    }
  );
}

const subagents = (_: unknown, session: Session): Session[] =>
  transcriptsUnder(join(session.transcript.replace(/\.jsonl$/, ''), 'subagents')).map((transcript) => ({
    ...session,
    id: basename(transcript, '.jsonl'),
    transcript,
    auxiliary: true,
    parent: session.id,
  }));

export const reader: ConversationReader = {
  messages: messageReader({
    messageIn,
    notMessage: new RegExp(String.raw`${TOOL_RESULT}|${BOOKKEEPING}|"content":\[\{"type":"tool_use"`),
  }),
  fileEvents: toolEventReader({ callsIn, resultIn, notCall: new RegExp(`${TOOL_RESULT}|${BOOKKEEPING}`) }),
  subagents,
};
