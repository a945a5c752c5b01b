import { basename, join } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import { claudeFolder, clientFolder } from '../../../store/root.ts';
import type { CallResult, ConversationReader, FileChange, PathChange } from '../../contract/conversation.ts';
import type { Session } from '../../contract/sessions.ts';
import { type Link, rewoundSpans } from '../../shared/transcripts/branches.ts';
import { blocksOf, pathField, recordField, textField, textOf } from '../../shared/transcripts/fields.ts';
import { changesInCall, wholeFilePatch } from '../../shared/transcripts/tool-edits.ts';
import {
  type RecordedCall,
  type Said,
  transcriptReader,
} from '../../shared/transcripts/transcript-reader.ts';
import { promptOf, typedMessage } from './prompt.ts';
import { transcriptsUnder } from './scan.ts';

const TOOL_RESULT = String.raw`"content":\[\{"(tool_use_id"|type":"tool_result")`;
const BOOKKEEPING = String.raw`^\{"type":"(api-request|file-history|call-started)|"attachment":\{"type":"(?!queued_command)`;

/** The first clients kept a subagent's lines in its parent's transcript. */
const isForeign = (line: Line, { parent }: Session): boolean =>
  line.isSidechain === true && parent === undefined;

const contentOf = (line: Line, type: string): Line[] =>
  blocksOf(line.type === type && recordField(line.message).content);

function messageIn(line: Line, session: Session): Said | undefined {
  if (isForeign(line, session)) return undefined;
  const title = line.type === 'custom-title' ? textField(line.customTitle) : undefined;
  if (title) return { role: 'title', text: title };
  if (line.type !== 'assistant') return typedMessage(line);
  const { content, model } = recordField(line.message);
  // The client writes its own errors as answers of this model.
  const text = model === '<synthetic>' ? '' : textOf(content);
  return text ? { role: 'agent', text } : undefined;
}

const callsIn = (line: Line, session: Session): RecordedCall[] =>
  contentOf(line, 'assistant').flatMap(({ type, id, name, input: given }) => {
    if (type !== 'tool_use' || typeof id !== 'string') return [];
    const [input, cwd] = [recordField(given), pathField(line.cwd) ?? session.cwd ?? '/'];
    const command = /(^|__)bash$/i.test(String(name)) ? textField(input.command) : undefined;
    return [{ id, name: String(name), input, command, cwd }];
  });

const patchOf = (hunks: unknown): FileChange => ({
  kind: 'patch',
  hunks: blocksOf(hunks).map(({ lines }) =>
    (Array.isArray(lines) ? lines : []).map(String).filter((line) => !line.startsWith('\\')),
  ),
});

/** A subagent's transcript has no such record. */
function recordedChanges(
  { type, content, structuredPatch }: Line,
  call: RecordedCall,
): PathChange[] | undefined {
  const path = changesInCall(call)[0]?.path;
  if (path === undefined) return undefined;
  if (type === 'create' && typeof content === 'string') return [{ ...wholeFilePatch('+', content), path }];
  return Array.isArray(structuredPatch) ? [{ ...patchOf(structuredPatch), path }] : undefined;
}

/** The client flags a diff that spans another command of its own, or that it could not finish. */
const differencesIn = ({ files, shared, skipped, unavailable }: Line): PathChange[] =>
  blocksOf(shared || skipped || unavailable ? [] : files).flatMap(({ filePath, hunks }) => {
    const path = pathField(filePath);
    return path ? [{ ...patchOf(hunks), path }] : [];
  });

function resultIn(line: Line, call: RecordedCall): CallResult | undefined {
  const block = contentOf(line, 'user').find(({ tool_use_id }) => tool_use_id === call.id);
  if (!block) return undefined;
  const [output, record] = [textOf(block.content), recordField(line.toolUseResult)];
  if (block.is_error === true) return { status: /^Exit code \d/.test(output) ? 'exited' : 'failed', output };
  const differences = differencesIn(recordField(record.bashEditDiff));
  return { status: 'succeeded', output, changes: recordedChanges(record, call), differences };
}

function linkOf(line: Line, session: Session): Link | undefined {
  if (!('parentUuid' in line) || isForeign(line, session)) return undefined;
  // Results of parallel calls fan out, and a carry appends an old one again.
  const isResult = contentOf(line, 'user').some(({ type }) => type === 'tool_result');
  const parent = isResult || isCompaction(line) ? undefined : line.parentUuid;
  return { id: line.uuid, parent, isPrompt: promptOf(line) !== undefined };
}

const isCompaction = (line: Line): boolean => line.subtype === 'compact_boundary';

export const reader: ConversationReader = {
  ...transcriptReader({
    messageIn,
    callFinder: (session) => (line) => callsIn(line, session),
    resultIn,
    isCompaction,
    rewoundIn: (file, session) => rewoundSpans(file, (line) => linkOf(line, session)),
    notMessage: new RegExp(String.raw`${TOOL_RESULT}|${BOOKKEEPING}|"content":\[\{"type":"tool_use"`),
    notCall: new RegExp(`${TOOL_RESULT}|${BOOKKEEPING}`),
  }),
  subagents: (_, session) =>
    transcriptsUnder(join(session.transcript.replace(/\.jsonl$/, ''), 'subagents')).map((transcript) => ({
      ...session,
      id: basename(transcript, '.jsonl'),
      transcript,
      auxiliary: true,
      parent: session.id,
    })),
  open(root, { prompt, file, args, hasTerminal }) {
    const readsInput = !hasTerminal || args.includes('-p') || args.includes('--print');
    const folder = claudeFolder(root);
    return {
      // The client attaches a file that a prompt mentions, wherever it lies.
      command: ['claude', ...(readsInput ? [] : [`${prompt} @"${file}"`]), ...args],
      env: folder === clientFolder(root.env) ? {} : { CLAUDE_CONFIG_DIR: folder },
      readsInput,
    };
  },
};
