import { basename } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { query } from '../../../system/sqlite.ts';
import type { ConversationReader, FileEvent, Message } from '../../contract/conversation.ts';
import { blocksOf, pathField, recordField, textField, typedText } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import { changesInCall, fileInCall, patchIn } from '../../shared/transcripts/tool-edits.ts';
import { readDatabase } from './database.ts';

/** A message's own data can hold whole diffs, so only two of its fields leave the database. */
const TEXTS = `
  SELECT give(part.message_id || part.id, message.time_created, part.data, message.data ->> 'role', json_type(message.data, '$.summary'))
  FROM part JOIN message ON message.id = part.message_id
  WHERE part.session_id = given(0) AND instr(part.data, '"type":"text"') AND json_valid(message.data)`;

const CALLS = `
  SELECT give(message_id || id, time_created, data) FROM part
  WHERE session_id = given(0) AND instr(data, '"type":"tool"')
    AND EXISTS (SELECT 1 FROM json_each(given(1)) WHERE instr(data, value))`;

/** Each row starts with a key that puts it in the order of the conversation, and its time. */
const partsOf = ({ id, transcript }: Session, sql: string, ...parameters: string[]): unknown[][] =>
  readDatabase(transcript, (database) => query(database, sql, id, ...parameters)).sort(
    ([a, timeA], [b, timeB]) => Number(timeA) - Number(timeB) || (String(a) < String(b) ? -1 : 1),
  );

/** `opencode run` puts quotes around an argument that has a space. */
const unquoted = (text: string): string =>
  /^"((?:[^"\\]|\\[^])* (?:[^"\\]|\\[^])*)"$/
    .exec(text.length < 2000 ? text : '')?.[1]
    ?.replaceAll('\\"', '"') ?? text;

function saidIn([, timeMs, data, role, summary]: unknown[]): Message[] {
  const { type, text, synthetic, ignored } = parseLine(String(data)) ?? {};
  // The summary that stands for compacted messages was said by nobody.
  if (type !== 'text' || synthetic === true || ignored === true || summary === 'true') return [];
  const said = role === 'user' ? typedText(unquoted(textField(text) ?? '')) : textField(text);
  return said ? [{ role: role === 'user' ? 'user' : 'agent', text: said, timeMs: Number(timeMs) }] : [];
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

function eventsIn(part: Line, cwd: string, timeMs: number): FileEvent[] {
  const { status, input, metadata, output } = recordField(part.state);
  if (status !== 'completed') return [];
  const call = { id: '', name: String(part.tool), input: recordField(input) };
  const path = fileInCall(call, cwd);
  if (path === undefined) {
    return blocksOf(recordField(metadata).files).flatMap(({ filePath, movePath, patch, diff }) => {
      const [file, text] = [pathField(movePath ?? filePath), textField(patch ?? diff)];
      return file && text
        ? [{ ...patchIn(reindented(text, String(call.input.patchText))), path: file, timeMs }]
        : [];
    });
  }
  if (call.name === 'read')
    return [{ kind: 'read', text: (textField(output) ?? '').replace(/^\d+[:|] /gm, ''), path, timeMs }];
  return changesInCall(call).map((change) => ({ ...change, path, timeMs }));
}

export const reader: ConversationReader = {
  messages: (_, session) => partsOf(session, TEXTS).flatMap(saidIn),
  fileEvents: (_, session, names) =>
    partsOf(session, CALLS, JSON.stringify(names.map((name) => JSON.stringify(name).slice(1, -1))))
      .flatMap(([, timeMs, data]) =>
        eventsIn(parseLine(String(data)) ?? {}, session.cwd ?? '/', Number(timeMs)),
      )
      .filter(({ path }) => names.includes(basename(path))),
};
