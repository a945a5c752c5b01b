import { statSync } from 'node:fs';
import { Refusal } from '../system/refusal.ts';
import { plural } from '../system/text.ts';
import { type Content, readContent } from './content.ts';

export const MOST_LINES = 2000;
const LONGEST_LINE = 2000;
const MOST_CHARACTERS = 60_000;

/** The content of a text file at a real path, or a refusal that says what it is instead. */
export function textContent(file: string): Extract<Content, { kind: 'text' }> {
  const content = readContent(file);
  if (content.kind === 'text') return content;
  if (content.kind === 'unread') throw new Refusal(`Cannot read ${file}: ${content.reason}.`);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Refusal(`${file} does not exist.`);
  throw new Refusal(`${file} is ${stats.isDirectory() ? 'a folder' : 'not a text file'}.`);
}

/** Numbered lines from `offset` on. A cut-off result says where to go on. */
export function readLines(file: string, offset = 1, limit: number = MOST_LINES): string {
  const lines = textContent(file).utf8.toString().split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  if (lines.length === 0) return 'The file is empty.';
  if (offset > lines.length) throw new Refusal(`${file} has only ${plural(lines.length, 'line')}.`);
  const shown: string[] = [];
  let room = MOST_CHARACTERS;
  for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
    const text = line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}… (line cut off)` : line;
    if ((room -= text.length) < 0) break;
    shown.push(`${offset + shown.length}\t${text}`);
  }
  const next = offset + shown.length;
  if (next <= lines.length)
    shown.push(`Cut off: the file has ${lines.length} lines. Go on with offset ${next}.`);
  return shown.join('\n');
}
