import type { Line } from '../../../formats/json-lines.ts';
import type { CallResult, ConversationReader, FileChange } from '../../contract/conversation.ts';
import type { Session } from '../../contract/sessions.ts';
import { type Link, rewoundSpans } from '../../shared/transcripts/branches.ts';
import { blocksOf, recordField, textField, textOf } from '../../shared/transcripts/fields.ts';
import { fileInCall } from '../../shared/transcripts/tool-edits.ts';
import {
  type RecordedCall,
  type Said,
  transcriptReader,
} from '../../shared/transcripts/transcript-reader.ts';
import { promptOf } from './prompt.ts';

const TOOL_RESULT = /"message":\{"role":"toolResult"/;

function messageIn(line: Line): Said | undefined {
  const title = line.type === 'session_info' ? textField(line.name) : undefined;
  if (title) return { role: 'title', text: title };
  const { role, content, command } = recordField(line.message);
  if (role === 'bashExecution') return { role: 'user', text: `!${String(command)}`, isLocal: true };
  const text = role === 'assistant' ? textOf(content) : promptOf(line);
  return text ? { role: role === 'assistant' ? 'agent' : 'user', text } : undefined;
}

const callsIn = (line: Line, { cwd = '/' }: Session): RecordedCall[] =>
  blocksOf(recordField(line.message).content).flatMap(({ type, id, name, arguments: given }) => {
    const input = recordField(given);
    const command = name === 'bash' ? textField(input.command) : undefined;
    return type === 'toolCall' && typeof id === 'string'
      ? [{ id, name: String(name), input, command, cwd }]
      : [];
  });

/** pi numbers the lines of a diff after their sign, as in `+12 text`, and puts `...` between hunks. */
const numberedPatch = (diff: string): FileChange => ({
  kind: 'patch',
  hunks: diff
    .split(/^ +\.\.\.$/m)
    .map((hunk) => [...hunk.matchAll(/^([-+ ]) *\d+ (.*)$/gm)].map(([, sign, text]) => `${sign}${text}`)),
});

function resultIn(line: Line, call: RecordedCall): CallResult | undefined {
  const { role, toolCallId, isError, content, details } = recordField(line.message);
  if (role !== 'toolResult' || toolCallId !== call.id) return undefined;
  const [output, diff, path] = [textOf(content), textField(recordField(details).diff), fileInCall(call)];
  if (isError === true)
    return { status: /Command exited with code \d+$/.test(output) ? 'exited' : 'failed', output };
  return {
    status: 'succeeded',
    output,
    changes: diff && path ? [{ ...numberedPatch(diff), path }] : undefined,
  };
}

const linkOf = (line: Line): Link | undefined =>
  'parentId' in line
    ? { id: line.id, parent: line.parentId, isPrompt: promptOf(line) !== undefined }
    : undefined;

export const reader: ConversationReader = {
  ...transcriptReader({
    messageIn,
    callFinder: (session) => (line) => callsIn(line, session),
    resultIn,
    isCompaction: (line) => line.type === 'compaction',
    rewoundIn: (file) => rewoundSpans(file, linkOf),
    notMessage: TOOL_RESULT,
    notCall: TOOL_RESULT,
  }),
  open(_, { prompt, file, args, hasTerminal }) {
    const readsInput = !hasTerminal || args.includes('-p') || args.includes('--print');
    return { command: ['pi', ...(readsInput ? [] : [`@${file}`, prompt]), ...args], env: {}, readsInput };
  },
};
