import { join } from 'node:path';
import { searchLines } from '../../../formats/json-lines-search.ts';
import type { Line, OpenFile } from '../../../formats/json-lines.ts';
import type { Root } from '../../../store/root.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readText } from '../../../system/read.ts';
import { isRefusal } from '../../../system/refusal.ts';
import type { ConversationReader } from '../../contract/conversation.ts';
import type { Session } from '../../contract/sessions.ts';
import type { Span } from '../../shared/transcripts/branches.ts';
import { recordField, textOf } from '../../shared/transcripts/fields.ts';
import {
  type Said,
  type TranscriptPart,
  transcriptReader,
} from '../../shared/transcripts/transcript-reader.ts';
import { callFinder, resultIn } from './edits.ts';
import { partsOf } from './history-base.ts';
import { promptOf } from './prompt.ts';
import { byThread, codexHome, listRollouts, rolloutAt } from './store.ts';

function messageIn(line: Line): Said | undefined {
  if (line.type !== 'response_item') return undefined;
  const { role, content } = recordField(line.payload);
  const text = role === 'assistant' ? textOf(content) : promptOf(line);
  if (text) return { role: role === 'assistant' ? 'agent' : 'user', text };
  const [, command] = /^<user_shell_command>\s*<command>\s*([^]*?)\s*<\/command>/.exec(textOf(content)) ?? [];
  return command ? { role: 'user', text: `!${command}`, isLocal: true } : undefined;
}

/** Older versions stay in the same file after a rewind, and note how many turns it took back. */
function rewoundIn(file: OpenFile): Span[] {
  const [prompts, spans]: [number[], Span[]] = [[], []];
  const pattern = ['"user"', 'thread_rolled_back'].map((text) => Buffer.from(text));
  for (const { line, start } of searchLines(file, { pattern })) {
    const { type, num_turns: turns } = recordField(line.payload);
    if (promptOf(line) !== undefined) prompts.push(start);
    if (type === 'thread_rolled_back' && Number(turns) > 0)
      spans.push({ start: prompts.splice(-Number(turns))[0] ?? start, end: start });
  }
  return spans;
}

/** A fork whose original is gone still has its own turns. */
function historyOf(root: Root, transcript: string): { transcript: string; size: number }[] {
  try {
    return partsOf(root, transcript).slice(0, -1);
  } catch (error) {
    if (isRefusal(error)) return [];
    throw error;
  }
}

/** A fork starts in another thread's rollout. When a prompt is edited, the thread goes on in a new one of its own. */
function rolloutsOf(root: Root, { id, transcript, auxiliary }: Session): TranscriptPart[] {
  if (auxiliary) return [{ transcript }];
  const history = historyOf(root, transcript);
  const isFirst = (rolloutAt(transcript)?.rolloutId ?? id) === id;
  const [thread = []] = isFirst ? [] : byThread(listRollouts(root).filter((rollout) => rollout.id === id));
  const earlier = thread.slice(0, -1).map((rollout) => ({
    transcript: rollout.transcript,
    keptUntil: history.find((part) => part.transcript === rollout.transcript)?.size ?? 0,
  }));
  return [...history.filter((part) => rolloutAt(part.transcript)?.id !== id), ...earlier, { transcript }];
}

const OUTPUT_LIMIT = 'tool_output_token_limit';

/** For a model that it does not know, Codex cuts a command's output to 10 kB. This gives it the limit of its own models. */
function roomToRead(root: Root): string[] {
  const config = readText(join(codexHome(root), 'config.toml'), LIMITS.dataFile) ?? '';
  return new RegExp(`^\\s*${OUTPUT_LIMIT}\\b`, 'm').test(config) ? [] : ['-c', `${OUTPUT_LIMIT}=10000`];
}

export const reader: ConversationReader = {
  ...transcriptReader({
    messageIn,
    callFinder,
    resultIn,
    isCompaction: (line) => line.type === 'compacted',
    rewoundIn,
    notMessage: /"type":"(event_msg|turn_context|world_state)"|"payload":\{"type":"(?!message")/,
    notCall:
      /"type":"(turn_context|world_state|compacted)"|"payload":\{"type":"(message|reasoning|\w+_output)"/,
    partsOf: rolloutsOf,
  }),
  open(root, { prompt, file, args, hasTerminal }) {
    const isExec = args.includes('exec') || args[0] === 'e';
    // It attaches no text file, but every sandbox of its own lets the model read one.
    if (hasTerminal && !isExec)
      return {
        command: ['codex', `${prompt} First read all of ${file}.`, ...roomToRead(root), ...args],
        env: {},
        readsInput: false,
      };
    return { command: ['codex', ...(isExec ? [] : ['exec']), ...args], env: {}, readsInput: true };
  },
};
