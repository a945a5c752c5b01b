// A conversation as the entries that a person reads, one at a time.
import {
  type CallResult,
  isPrompt,
  type Reading,
  type Step,
  type ToolCall,
} from '../../agents/contract/conversation.ts';
import { fileInCall } from '../../agents/shared/transcripts/tool-edits.ts';
import { changesBy } from '../authorship/file-events.ts';
import type { Overview, Subagent } from './overview.ts';

type Content =
  /** `local`: the user had the client run it, as with `!ls`. */
  | { kind: 'prompt' | 'answer' | 'local'; text: string }
  /** `text` is the command line, the files, or what else a tool was given. */
  | {
      kind: 'command' | 'edit' | 'tool';
      tool: string;
      text: string;
      status: CallResult['status'] | null;
      output?: string;
    }
  | { kind: 'subagent'; id: string; task: string | null; answer: string | null; calls: number }
  | { kind: 'compaction' };

export type Entry = Content & {
  turn: number;
  /** ISO 8601. */
  time: string | null;
  rewound: boolean;
  /** The id of the subagent whose entry it is. */
  subagent?: string;
};

export interface Selection extends Reading {
  /** The first turn to give. */
  from: number;
  /** With tools' output, and subagents' own entries. */
  full: boolean;
}

export const isoTime = (timeMs: number): string | null => new Date(timeMs).toJSON();

function describeCall({ root, nameOf }: Overview, call: ToolCall, full: boolean): Content {
  const { status = null, output = '' } = call.result() ?? {};
  const outcome = { tool: call.name, status, ...(full && { output }) };
  if (call.command !== undefined) return { kind: 'command', text: call.command, ...outcome };
  const changed = new Set(changesBy(root, call).map(({ path }) => nameOf(path)));
  if (changed.size > 0) return { kind: 'edit', text: [...changed].join(', '), ...outcome };
  const { pattern, query, description } = call.input;
  const file = fileInCall(call);
  const given = [pattern, query, description, file && nameOf(file), ...Object.values(call.input)];
  return { kind: 'tool', text: given.find((value) => typeof value === 'string') ?? '', ...outcome };
}

function contentOf(overview: Overview, step: Step, full: boolean): Content[] {
  if (step.kind === 'compaction') return [{ kind: 'compaction' }];
  if (step.kind === 'call') return [describeCall(overview, step, full)];
  if (step.role === 'title') return [];
  return [{ kind: step.role === 'agent' ? 'answer' : step.isLocal ? 'local' : 'prompt', text: step.text }];
}

function* subagentEntries(
  overview: Overview,
  { session, startedMs, task, answer, calls }: Subagent,
  place: Pick<Entry, 'turn' | 'rewound'>,
  selection: Selection,
): Generator<Entry> {
  const { id } = session;
  yield {
    kind: 'subagent',
    id,
    task: task ?? null,
    answer: answer ?? null,
    calls,
    ...place,
    time: isoTime(startedMs),
  };
  for (const step of selection.full ? overview.reader.steps(overview.root, session, selection) : [])
    for (const content of contentOf(overview, step, true))
      yield { ...content, ...place, time: isoTime(step.timeMs), subagent: id };
}

/** A subagent stands where it was started. */
export function* entriesOf(overview: Overview, selection: Selection): Generator<Entry> {
  const { root, reader, session } = overview;
  const waiting = [...overview.subagents];
  let place = { turn: 0, rewound: false };
  const isWanted = (): boolean => Math.max(1, place.turn) >= selection.from;
  function* startedBefore(timeMs: number): Generator<Entry> {
    const count = waiting.findLastIndex(({ startedMs }) => startedMs < timeMs || timeMs === Infinity) + 1;
    for (const subagent of waiting.splice(0, count))
      if (isWanted()) yield* subagentEntries(overview, subagent, place, selection);
  }
  for (const step of reader.steps(root, session, selection)) {
    if (waiting.length > 0) yield* startedBefore(step.timeMs);
    place = { turn: place.turn + Number(step.kind === 'message' && isPrompt(step)), rewound: step.isRewound };
    for (const content of isWanted() ? contentOf(overview, step, selection.full) : [])
      yield { ...content, ...place, time: isoTime(step.timeMs) };
  }
  yield* startedBefore(Infinity);
}
