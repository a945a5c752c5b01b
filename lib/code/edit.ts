// Edits work on bytes, held one to a character, so that all outside the match stays as it is in any encoding.
import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { writeDurable } from '../system/durable.ts';
import { Refusal } from '../system/refusal.ts';
import { textContent } from './read.ts';

const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
const withLineFeeds = (text: string): string => text.replaceAll('\r\n', '\n');

/** Where an offset into `withLineFeeds(text)` lies in `text` itself. */
function originalOffset(text: string, offset: number): number {
  let position = offset;
  for (let at = text.indexOf('\r\n'); at >= 0 && at < position; at = text.indexOf('\r\n', at + 2)) position++;
  return position;
}

/** The line end of the line at an offset, or of the one before if it has none. */
function lineEndAt(text: string, offset: number): string {
  const next = text.indexOf('\n', offset);
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}

/** Replaces the one occurrence of some text, whichever line ends it was typed with. Gives the line it starts on. */
export function replaceInFile(file: string, before: string, after: string): number {
  const text = textContent(file).bytes.toString('latin1');
  if (/^(\xff\xfe|\xfe\xff)/.test(text)) throw new Refusal(`${file} is UTF-16, which cannot be edited here.`);
  accessSync(file, constants.W_OK);
  const [plain, wanted] = [withLineFeeds(text), withLineFeeds(asBytes(before))];
  const lineOf = (offset: number): number => plain.slice(0, offset).split('\n').length;
  const found = plain.indexOf(wanted);
  if (found < 0)
    throw new Refusal(`old_string does not occur in ${file}. Read the file, and copy the text exactly.`);
  const again = plain.indexOf(wanted, found + 1);
  if (again >= 0) {
    throw new Refusal(
      `old_string occurs more than once in ${file}, first on lines ${lineOf(found)} and ${lineOf(again)}. Include more of the text around it.`,
    );
  }
  const [start, end] = [originalOffset(text, found), originalOffset(text, found + wanted.length)];
  const replacement = withLineFeeds(asBytes(after)).replaceAll('\n', lineEndAt(text, start));
  writeDurable(file, Buffer.from(text.slice(0, start) + replacement + text.slice(end), 'latin1'));
  return lineOf(found);
}

/** Makes a file, and any folder above it. It fills an empty file, and replaces no other. */
export function createFile(file: string, content: string): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || stats.size > 0)) {
    throw new Refusal(`${file} exists already. To change it, give old_string.`);
  }
  mkdirSync(dirname(file), { recursive: true });
  writeDurable(file, content, { mode: 0o666 & ~process.umask() });
}
