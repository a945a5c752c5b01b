import { resolve } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { query } from '../../../system/sqlite.ts';
import type {
  CallResult,
  ConversationReader,
  Message,
  PathChange,
  Reading,
  ToolCall,
} from '../../contract/conversation.ts';
import type { Session } from '../../contract/sessions.ts';
import { blocksOf, pathField, recordField, textField, textOf } from '../../shared/transcripts/fields.ts';
import { patchIn } from '../../shared/transcripts/tool-edits.ts';
import { readDatabase } from './database.ts';
import { commandIn, promptIn } from './prompt.ts';

/** How many bytes of parts are held at a time. */
const BATCH = 4_000_000;

/** The user's `!ls` is stored as a call by the agent, in answer to this notice. */
const RUN_BY_USER = `iif(json_valid(message.data), message.data ->> 'parentID', NULL) IN (
  SELECT message_id FROM part WHERE session_id = given(0) AND octet_length(data) < 200
    AND instr(data, '"The following tool was executed by the user"'))`;
const TEXTS = `(instr(part.data, '"type":"text"') OR part.data LIKE '{"type":"subtask"%' OR ${RUN_BY_USER})`;
const CALLS = `instr(part.data, '"type":"tool"')`;
const NAMING = `EXISTS (SELECT 1 FROM json_each(given(1)) WHERE instr(part.data, value))`;

/** A message's own data can hold whole diffs, so only a few of its fields leave the database. */
const listing = (condition: string): string => `
  SELECT give(part.message_id || part.id, message.time_created, part.id, octet_length(part.data),
    iif(json_valid(message.data), message.data ->> 'role', NULL),
    iif(json_valid(message.data), json_type(message.data, '$.summary'), NULL),
    iif(json_valid(session.revert), part.message_id >= session.revert ->> 'messageID', 0),
    ${RUN_BY_USER})
  FROM part JOIN message ON message.id = part.message_id JOIN session ON session.id = part.session_id
  WHERE part.session_id = given(0) AND ${condition}`;

const CONTENTS = 'SELECT give(id, data) FROM part WHERE id IN (SELECT value FROM json_each(given(0)))';

interface Part {
  data: Line;
  timeMs: number;
  role: unknown;
  isSummary: boolean;
  isRewound: boolean;
  isRunByUser: boolean;
}

function* batchesOf(rows: unknown[][]): Generator<unknown[][]> {
  for (let start = 0, end = 0; start < rows.length; start = end) {
    for (let size = 0; size < BATCH && end < rows.length; end++) size += Number(rows[end]?.[3]);
    yield rows.slice(start, end);
  }
}

/** The database is closed between batches, so that a slow reader does not hold up the client. */
function* partsOf(
  { id, transcript }: Session,
  condition: string,
  { names = [], onUnreadable }: Reading & { names?: string[] | undefined } = {},
): Generator<Part> {
  const stored = JSON.stringify(names.map((name) => JSON.stringify(name).slice(1, -1)));
  const rows = readDatabase(transcript, (database) => query(database, listing(condition), id, stored)).sort(
    ([a, timeA], [b, timeB]) => Number(timeA) - Number(timeB) || (String(a) < String(b) ? -1 : 1),
  );
  for (const batch of batchesOf(rows)) {
    const ids = JSON.stringify(batch.map((row) => row[2]));
    const contents = readDatabase(transcript, (database) => query(database, CONTENTS, ids));
    const texts = new Map(contents.map(([part, text]) => [part, String(text)]));
    for (const [, time, part, , role, summary, reverted, byUser] of batch) {
      const data = parseLine(texts.get(part) ?? '{}');
      if (data && role !== null)
        yield {
          data,
          timeMs: Number(time),
          role,
          isSummary: summary === 'true',
          isRewound: reverted === 1,
          isRunByUser: byUser === 1,
        };
      else onUnreadable?.(`${transcript} ${String(part)}`);
    }
  }
}

function saidIn({ data, timeMs, role, isSummary, isRunByUser }: Part): Message[] {
  const { type, text, synthetic, ignored, state } = data;
  const shell = isRunByUser && textField(recordField(recordField(state).input).command);
  if (shell) return [{ role: 'user', text: `!${shell}`, timeMs, isLocal: true }];
  const command = type === 'subtask' && commandIn(data);
  if (command) return [{ role: 'user', text: command, timeMs }];
  // The summary that stands for compacted messages was said by nobody.
  if (type !== 'text' || synthetic === true || ignored === true || isSummary) return [];
  const said = role === 'user' ? promptIn(text) : textField(text);
  return said ? [{ role: role === 'user' ? 'user' : 'agent', text: said, timeMs }] : [];
}

/** The client takes off the indentation that all lines of a diff share. The patch that the model sent still has it. */
function reindented(diff: string, sent: string): string {
  const body = diff.slice(Math.max(0, diff.search(/^@@/m)));
  const sentLines = sent.split('\n');
  const changed = body.split('\n').filter((line) => /^[-+].*\S/.test(line));
  const indentOf = (line: string): string => /^[ \t]*/.exec(line.slice(1))?.[0] ?? '';
  const indented = (line: string, indent: string): string => line.slice(0, 1) + indent + line.slice(1);
  const [first = ''] = changed;
  const indent = sentLines
    .filter((line) => line.endsWith(first.slice(1)))
    .map((line) => indentOf(line).slice(0, line.length - first.length))
    .find((candidate) => changed.every((line) => sentLines.includes(indented(line, candidate))));
  return body.replace(/^[-+ ].*\S.*/gm, (line) => indented(line, indent ?? ''));
}

const patchedFiles = (files: unknown, sent: unknown): PathChange[] =>
  blocksOf(files).flatMap(({ filePath, movePath, patch, diff }) => {
    const [path, text] = [pathField(movePath ?? filePath), textField(patch ?? diff)];
    return path && text ? [{ ...patchIn(reindented(text, String(sent))), path }] : [];
  });

function resultOf({ status, input, metadata, output, error }: Line): CallResult | undefined {
  if (status === 'error') return { status: 'failed', output: textOf(error) };
  if (status !== 'completed') return undefined;
  const [{ exit, files }, { patchText }] = [recordField(metadata), recordField(input)];
  const changes = patchText === undefined ? undefined : patchedFiles(files, patchText);
  return { status: Number(exit) > 0 ? 'exited' : 'succeeded', output: textOf(output), changes };
}

function callsIn({ data, timeMs, isRunByUser }: Part, cwd = '/'): ToolCall[] {
  if (data.type !== 'tool' || isRunByUser) return [];
  const [name, state] = [String(data.tool), recordField(data.state)];
  const input = recordField(state.input);
  const command = name === 'bash' ? textField(input.command) : undefined;
  const folder = (command && textField(input.workdir)) || '.';
  return [{ name, input, command, cwd: resolve(cwd, folder), timeMs, result: () => resultOf(state) }];
}

export const reader: ConversationReader = {
  *steps(_, session, reading) {
    for (const part of partsOf(session, 'true', reading)) {
      const { timeMs, isRewound } = part;
      if (part.data.type === 'compaction') yield { kind: 'compaction', timeMs, isRewound };
      for (const said of saidIn(part)) yield { kind: 'message', ...said, isRewound };
      for (const call of callsIn(part, session.cwd)) yield { kind: 'call', ...call, isRewound };
    }
  },
  *messages(_, session, reading) {
    for (const part of partsOf(session, TEXTS, reading)) yield* saidIn(part);
  },
  *calls(_, session, names) {
    for (const part of partsOf(session, names ? `${CALLS} AND ${NAMING}` : CALLS, { names }))
      yield* callsIn(part, session.cwd);
  },
  open(_, { args, hasTerminal }) {
    const run = hasTerminal || args.includes('run') ? [] : ['run'];
    return { command: ['opencode', ...run, ...args], env: {}, readsInput: true };
  },
};
