// A chat is a header, then messages and `$set` lines. A message that changes is written again under its id.
import {
  type Line,
  linesBackward,
  linesForward,
  type OpenFile,
  pickFrom,
} from '../../../formats/json-lines.ts';
import { readJsonObject } from '../../../formats/json.ts';
import { LIMITS } from '../../../system/limits.ts';
import { blocksOf, recordField, textField } from '../../shared/transcripts/fields.ts';
import { promptOf } from './prompt.ts';

export { promptOf };

export const isHeader = (line: Line): boolean =>
  typeof line.sessionId === 'string' && typeof line.projectHash === 'string';

/** Older versions kept a chat as one JSON object. */
export const isOneObject = (transcript: string): boolean => transcript.endsWith('.json');

/** Such a chat as the lines that the client turns it into when it is resumed. */
export function oneObjectAsLines(transcript: string): Line[] {
  const { messages, ...header } = readJsonObject(transcript, LIMITS.dataFile) ?? {};
  return [header, ...blocksOf(messages)];
}

/** Some versions write all messages again in one `$set`. */
export const messagesIn = (line: Line): Line[] =>
  typeof line.id === 'string' ? [line] : blocksOf(recordField(line.$set).messages ?? line.messages);

export const firstPrompt = (lines: Iterable<Line>): string | undefined =>
  pickFrom(lines, (line) => pickFrom(messagesIn(line), promptOf));

/** The value that the header or a later `$set` has last given to a key. */
export const lastSetting = (file: OpenFile, key: string): unknown =>
  pickFrom(linesBackward(file, `"${key}"`), (line) => (isHeader(line) ? line : recordField(line.$set))[key]);

export const headerOf = (file: OpenFile): Line | undefined =>
  pickFrom(linesForward(file, '"projectHash"'), (line) => (isHeader(line) ? line : undefined));

/** An id becomes part of a path, so it is what the client would accept there. */
export const idIn = (header: Line | undefined): string | undefined =>
  /^[\w-]+$/.exec(textField(header?.sessionId) ?? '')?.[0];
