// Finds the lines of a JSON Lines file that hold some text, without decoding or parsing the others.
import { readSync } from 'node:fs';
import { LIMITS } from '../system/limits.ts';
import { type Line, type OpenFile, readRange } from './json-lines.ts';
import { parseLine } from './json.ts';

export interface LineSearch {
  /** Tried on the line's bytes, read as Latin-1. `storedText` makes one. */
  pattern: RegExp;
  /** Passes over a line whose first bytes match this. */
  unless?: RegExp | undefined;
  /** The offset of the first line to look at. */
  from?: number;
}

/** `end` is the offset of the next line. */
export interface FoundLine {
  line: Line;
  end: number;
}

const NEWLINE = 10;
const HEAD = 640;
const FIRST_READ = 16_384;
/** V8 gives a string of over 128 KiB pages of its own, which costs more than searching it. */
const LARGEST_READ = 122_880;
/** Longer than any match, so that none is lost between two reads. */
const OVERLAP = 4096;

const scratch = Buffer.allocUnsafe(LARGEST_READ);

const readScratch = ({ descriptor, size }: OpenFile, at: number, length: number): Buffer =>
  scratch.subarray(0, readSync(descriptor, scratch, 0, Math.min(length, size - at), at));

const literal = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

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
  return `(?:${[...new Set(forms)].map(literal).join('|')})`;
}

/** Matches wherever a JSON string holds one of these texts, in any letter case and however it is escaped. */
export const storedText = (...texts: string[]): RegExp =>
  new RegExp(
    texts.map((text) => Array.from(text.normalize()).slice(0, 64).map(storedCharacter).join('')).join('|'),
    'i',
  );

/** Walks a line that is longer than one read, and holds it only if it is wanted. */
function searchLongLine(
  file: OpenFile,
  start: number,
  { pattern, unless }: LineSearch,
): Partial<FoundLine> & { end: number } {
  const skipped = unless?.test(readScratch(file, start, HEAD).toString('latin1')) ?? false;
  let matched = false;
  for (let at = start; ; at += LARGEST_READ - OVERLAP) {
    const bytes = readScratch(file, at, LARGEST_READ);
    const length = bytes.indexOf(NEWLINE) + 1 || bytes.length;
    matched ||= !skipped && pattern.test(bytes.toString('latin1', 0, length));
    if (length === LARGEST_READ && bytes.at(-1) !== NEWLINE) continue;
    const end = at + length;
    const wanted = matched && end - start <= LIMITS.transcriptLine;
    return { line: wanted ? parseLine(readRange(file, start, end).toString()) : undefined, end };
  }
}

function* searchBlock(block: string, offset: number, pattern: RegExp, unless?: RegExp): Generator<FoundLine> {
  for (let end = 0; end < block.length;) {
    pattern.lastIndex = end;
    if (!pattern.test(block)) return;
    const start = block.lastIndexOf('\n', pattern.lastIndex - 1) + 1;
    end = block.indexOf('\n', pattern.lastIndex) + 1 || block.length;
    if (unless?.test(block.slice(start, Math.min(end, start + HEAD)))) continue;
    const line = parseLine(Buffer.from(block.slice(start, end), 'latin1').toString());
    if (line) yield { line, end: offset + end };
  }
}

/** The lines that match, parsed, first to last. Torn lines are passed over. */
export function* searchLines(file: OpenFile, search: LineSearch): Generator<FoundLine> {
  const pattern = new RegExp(search.pattern, `${search.pattern.flags}g`);
  for (let at = search.from ?? 0, length = FIRST_READ; at < file.size; length = LARGEST_READ) {
    const bytes = readScratch(file, at, length);
    if (bytes.length === 0) return;
    const whole = bytes.length < length ? bytes.length : bytes.lastIndexOf(NEWLINE) + 1;
    if (whole > 0) {
      yield* searchBlock(bytes.toString('latin1', 0, whole), at, pattern, search.unless);
      at += whole;
    } else if (length === LARGEST_READ) {
      const { line, end } = searchLongLine(file, at, search);
      if (line) yield { line, end };
      at = end;
    }
  }
}
