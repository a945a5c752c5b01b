// A file's name is bytes. In a part of a path that is not UTF-8, a private-use character stands for each high byte.
import { isUtf8 } from 'node:buffer';

const OFFSET = 0x10fe00;
const STAND_IN = /[\u{10fe80}-\u{10feff}]/gu;
const HIGH_BYTE = /[\x80-\xff]/g;

const has = (text: string, pattern: RegExp): boolean => text.search(pattern) !== -1;

const byteOf = (standIn: string): number => (standIn.codePointAt(0) ?? OFFSET) - OFFSET;

function decodePart(part: string): string {
  const bytes = Buffer.from(part, 'latin1');
  const text = bytes.toString();
  if (isUtf8(bytes) && !has(text, STAND_IN)) return text;
  return part.replace(HIGH_BYTE, (byte) => String.fromCodePoint(OFFSET + byte.charCodeAt(0)));
}

/** A path from its bytes, which are given as latin1 text. */
export const pathFrom = (bytes: string): string =>
  has(bytes, HIGH_BYTE) ? bytes.split('/').map(decodePart).join('/') : bytes;

/** A path as the file system takes it. */
export function onDisk(path: string): string | Buffer {
  if (!has(path, STAND_IN)) return path;
  return Buffer.concat(
    Array.from(path, (one) => (has(one, STAND_IN) ? Buffer.of(byteOf(one)) : Buffer.from(one))),
  );
}

/** A path on one line, with `\xNN` for a line break and for what is not UTF-8. */
export const shownPath = (path: string): string =>
  path.replace(STAND_IN, (one) => `\\x${byteOf(one).toString(16)}`).replaceAll('\n', '\\x0a');

/** Whether a path is `folder` or lies in it. Both are relative to one checkout, whose top is the empty path. */
export const isWithin = (folder: string, path: string): boolean =>
  folder === '' || path === folder || path.startsWith(`${folder}/`);

const MOST_NAMED = 10;

/** Paths for a sentence. */
export function listed(paths: string[]): string {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '';
  return paths.slice(0, MOST_NAMED).map(shownPath).join(', ') + more;
}
