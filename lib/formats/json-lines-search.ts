// Finds the lines of a JSON Lines file that hold some text, without decoding or parsing the others.
import { readSync } from 'node:fs';
import { makeRoomFor } from '../system/garbage.ts';
import { LIMITS } from '../system/limits.ts';
import { escapeRegExp } from '../system/text.ts';
import { type Line, type OpenFile, readRange } from './json-lines.ts';
import { parseLine } from './json.ts';

/** Any of some exact bytes, or an expression for bytes that were read as Latin-1. */
export type BytePattern = Buffer[] | RegExp;

export interface LineSearch {
  pattern: BytePattern;
  /** A line whose first bytes match this is not searched. Most of a transcript can be passed over that way. */
  unless?: RegExp | undefined;
  /** The offset of the first line to look at. */
  from?: number;
  /** Is given the offset of each line that is torn or too long, maybe twice. Exact bytes find only those that hold them. */
  onUnreadable?: ((start: number) => void) | undefined;
}

/** `end` is the offset of the next line. */
interface FoundLine {
  line: Line;
  start: number;
  end: number;
}

const NEWLINE = 10;
const CLOSING_BRACE = 125;
const HEAD = 640;
const LONG_LINE = 2048;
const FIRST_READ = 16_384;
const LARGEST_READ = 262_144;
/** Longer than any match, so that none is lost between two reads. */
const OVERLAP = 4096;

export const ANY_LINE = /^/;

/** JSON may hold a character as UTF-8, with a short escape, or as `\uXXXX`. */
function storedForms(text: string): string[] {
  const escaped = text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const plain = Buffer.from(JSON.stringify(text).slice(1, -1)).toString('latin1');
  return [
    plain,
    escaped,
    escaped.replace(/\\u00([46][1-9a-f]|[57][\da])/g, unescapeLetter),
    ...(text === '/' ? ['\\/'] : []),
  ];
}

const unescapeLetter = (_: string, code: string): string => String.fromCharCode(Number.parseInt(code, 16));

function storedCharacter(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const upper = character.toUpperCase();
  const cases = [
    character,
    upper,
    character.toLowerCase(),
    upper.toLowerCase(),
    ...(upper === 'Σ' ? ['ς'] : []),
  ];
  const forms = cases.flatMap((text) => [text, text.normalize('NFD')]).flatMap(storedForms);
  return `(?:${[...new Set(forms)].map(escapeRegExp).join('|')})`;
}

/** Matches wherever a JSON string holds one of these texts, in any letter case and however it is escaped. */
export const storedText = (...texts: string[]): RegExp =>
  new RegExp(
    texts.map((text) => Array.from(text.normalize()).slice(0, 64).map(storedCharacter).join('')).join('|'),
    'i',
  );

/** For one exact text. No client escapes these characters. */
export const storedExactly = (text: string): BytePattern =>
  /^[\w .|:-]+$/.test(text) ? [Buffer.from(text)] : storedText(text);

const holds = (bytes: Buffer, start: number, end: number, pattern: BytePattern): boolean =>
  pattern instanceof RegExp
    ? pattern === ANY_LINE || pattern.test(bytes.toString('latin1', start, end))
    : pattern.some((needle) => bytes.subarray(start, end).includes(needle));

const isPassedOver = (bytes: Buffer, start: number, end: number, { unless }: LineSearch): boolean =>
  unless?.test(bytes.toString('latin1', start, Math.min(end, start + HEAD))) ?? false;

const readInto = (buffer: Buffer, { descriptor, size }: OpenFile, at: number): Buffer =>
  buffer.subarray(0, readSync(descriptor, buffer, 0, Math.min(buffer.length, size - at), at));

/** Walks a line that is longer than the buffer, which has its start. It is held whole only if it is wanted. */
function searchLongLine(
  file: OpenFile,
  start: number,
  buffer: Buffer,
  search: LineSearch,
): { line: Line | undefined; end: number } {
  const skipped = isPassedOver(buffer, 0, HEAD, search);
  let matched = false;
  for (let at = start; ; at += buffer.length - OVERLAP) {
    const bytes = at === start ? buffer : readInto(buffer, file, at);
    const length = bytes.indexOf(NEWLINE) + 1 || bytes.length;
    matched ||= !skipped && holds(bytes, 0, length, search.pattern);
    if (length === buffer.length && bytes.at(-1) !== NEWLINE) continue;
    const end = at + length;
    const wanted = matched && end - start <= LIMITS.transcriptLine;
    if (wanted) makeRoomFor(end - start);
    const line = wanted ? parseLine(readRange(file, start, end).toString()) : undefined;
    if (matched && !line) search.onUnreadable?.(start);
    return { line, end };
  }
}

const endOfLine = (block: Buffer, at: number): number => block.indexOf(NEWLINE, at) + 1 || block.length;

/** The runs of lines that are worth searching. Most bytes are in long lines, and one look at its start rules one out. */
function* runsIn(block: Buffer, search: LineSearch): Generator<[start: number, end: number]> {
  let from = 0;
  for (let start = 0, end; search.unless && start < block.length; start = end) {
    end = endOfLine(block, start);
    if (end - start < LONG_LINE || !isPassedOver(block, start, end, search)) continue;
    yield [from, start];
    from = end;
  }
  yield [from, block.length];
}

/** Where the lines start that may match. Exact bytes are looked for in many lines at once, which is much faster. */
function candidatesIn(block: Buffer, search: LineSearch): number[] {
  const starts: number[] = [];
  if (search.pattern instanceof RegExp) {
    for (let start = 0; start < block.length; start = endOfLine(block, start)) starts.push(start);
    return starts;
  }
  for (const [start, end] of runsIn(block, search)) {
    const bytes = block.subarray(0, end);
    for (const needle of search.pattern)
      for (let at = bytes.indexOf(needle, start); at !== -1; at = bytes.indexOf(needle, endOfLine(bytes, at)))
        starts.push(bytes.lastIndexOf(NEWLINE, at) + 1);
  }
  return [...new Set(starts)].sort((a, b) => a - b);
}

function isTorn(block: Buffer, start: number, end: number): boolean {
  const text = block[end - 2] === CLOSING_BRACE ? '' : block.toString('utf8', start, end);
  return text.trim() !== '' && !parseLine(text);
}

function* searchBlock(block: Buffer, offset: number, search: LineSearch): Generator<FoundLine> {
  const starts = candidatesIn(block, search);
  const hasAll = search.pattern instanceof RegExp;
  const endOf = (index: number): number =>
    hasAll ? (starts[index + 1] ?? block.length) : endOfLine(block, starts[index] ?? 0);
  // A torn line may have lost the very text that is looked for. These come first, as a reader may stop at any match.
  if (search.onUnreadable)
    starts.forEach(
      (start, index) => isTorn(block, start, endOf(index)) && search.onUnreadable?.(offset + start),
    );
  for (let index = 0; index < starts.length; index++) {
    const start = starts[index] ?? 0;
    const end = endOf(index);
    if (isPassedOver(block, start, end, search) || !holds(block, start, end, search.pattern)) continue;
    const text = block.toString('utf8', start, end);
    const line = parseLine(text);
    if (line) yield { line, start: offset + start, end: offset + end };
    else if (text.trim() !== '') search.onUnreadable?.(offset + start);
  }
}

/** A search of many files reads them all into one buffer. One that runs within another gets its own. */
let spareBuffer: Buffer | undefined;

/** The lines that match, parsed, first to last. Torn lines are passed over. */
export function* searchLines(file: OpenFile, search: LineSearch): Generator<FoundLine> {
  const largest = spareBuffer ?? Buffer.allocUnsafe(LARGEST_READ);
  spareBuffer = undefined;
  try {
    let buffer = largest.subarray(0, FIRST_READ);
    for (let at = search.from ?? 0; at < file.size;) {
      const bytes = readInto(buffer, file, at);
      if (bytes.length === 0) return;
      const whole = bytes.length < buffer.length ? bytes.length : bytes.lastIndexOf(NEWLINE) + 1;
      yield* searchBlock(bytes.subarray(0, whole), at, search);
      at += whole;
      if (buffer.length < LARGEST_READ) buffer = largest.subarray(0, 4 * buffer.length);
      else if (whole === 0) {
        const { line, end } = searchLongLine(file, at, buffer, search);
        if (line) yield { line, start: at, end };
        at = end;
      }
    }
  } finally {
    spareBuffer = largest;
  }
}
