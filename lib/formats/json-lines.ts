// Reads JSON Lines from either end, so that the cost follows what is looked for and not the size of the file.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { withFile } from '../system/durable.ts';
import { LIMITS } from '../system/limits.ts';
import { parseLine } from './json.ts';

export type Line = Record<string, unknown>;

export interface OpenFile {
  descriptor: number;
  size: number;
  modifiedMs: number;
}

const NEWLINE = 10;
const FIRST_READ = 4096;
const TAIL = 12_288;
const LARGEST_READ = 1_048_576;

export const withOpenFile = <T>(path: string, use: (file: OpenFile) => T): T =>
  withFile(path, 'r', (descriptor) => {
    const { size, mtimeMs } = fstatSync(descriptor);
    return use({ descriptor, size, modifiedMs: mtimeMs });
  });

/** The same for a reader that yields. The file stays open until the iteration ends. */
export function* fromOpenFile<T>(path: string, read: (file: OpenFile) => Iterable<T>): Generator<T> {
  const descriptor = openSync(path, 'r');
  try {
    const { size, mtimeMs } = fstatSync(descriptor);
    yield* read({ descriptor, size, modifiedMs: mtimeMs });
  } finally {
    closeSync(descriptor);
  }
}

export function readRange({ descriptor }: OpenFile, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
}

/** Consecutive pieces of a file, from `start` on. */
export function* chunksForward(file: OpenFile, start = 0): Generator<Buffer> {
  for (
    let at = start, length = FIRST_READ;
    at < file.size;
    at += length, length = Math.min(2 * length, LARGEST_READ)
  ) {
    yield readRange(file, at, Math.min(at + length, file.size));
  }
}

function* chunksBackward(file: OpenFile): Generator<Buffer> {
  for (
    let at = file.size, length = FIRST_READ;
    at > 0;
    at -= length, length = Math.min(2 * length, LARGEST_READ)
  ) {
    yield readRange(file, Math.max(0, at - length), at);
  }
}

/** Runs of whole lines. A line over the limit is passed over without being held. */
function* blocks(chunks: Iterable<Buffer>, backward: boolean): Generator<Buffer> {
  let pieces: Buffer[] = [];
  let length = 0;
  const keep = (piece: Buffer): void => {
    length += piece.length;
    if (length > LIMITS.transcriptLine) pieces = [];
    else pieces.push(piece);
  };
  const straddling = (): Buffer => Buffer.concat(backward ? pieces.reverse() : pieces);
  for (const chunk of chunks) {
    const [first, last] = [chunk.indexOf(NEWLINE) + 1, chunk.lastIndexOf(NEWLINE) + 1];
    if (first === 0) {
      keep(chunk);
      continue;
    }
    const [head, tail] = [chunk.subarray(0, first), chunk.subarray(last)];
    keep(backward ? tail : head);
    yield straddling();
    yield chunk.subarray(first, last);
    [pieces, length] = [[], 0];
    keep(backward ? head : tail);
  }
  yield straddling();
}

function lineAround(block: Buffer, at: number): [start: number, end: number] {
  const end = block.indexOf(NEWLINE, at);
  return [block.lastIndexOf(NEWLINE, at) + 1, end === -1 ? block.length : end];
}

/** The lines that hold `needle`, parsed, first to last. Torn and blank lines are passed over. */
export function* linesForward(file: OpenFile, needle: string): Generator<Line> {
  for (const block of blocks(chunksForward(file), false)) {
    for (let at = block.indexOf(needle); at !== -1;) {
      const [start, end] = lineAround(block, at);
      const line = parseLine(block.toString('utf8', start, end));
      if (line) yield line;
      at = block.indexOf(needle, end);
    }
  }
}

/** The same for a run of lines that is in memory, last to first. */
export function* linesBackwardIn(block: Buffer, needle: string): Generator<Line> {
  for (let at = block.lastIndexOf(needle); at !== -1;) {
    const [start, end] = lineAround(block, at);
    const line = parseLine(block.toString('utf8', start, end));
    if (line) yield line;
    at = start === 0 ? -1 : block.lastIndexOf(needle, start - 1);
  }
}

export function* linesBackward(file: OpenFile, needle: string): Generator<Line> {
  for (const block of blocks(chunksBackward(file), true)) yield* linesBackwardIn(block, needle);
}

/** The whole lines among a file's last few thousand bytes. */
export function readTail(file: OpenFile): Buffer {
  const tail = readRange(file, Math.max(0, file.size - TAIL), file.size);
  return file.size <= TAIL ? tail : tail.subarray(tail.indexOf(NEWLINE) + 1 || tail.length);
}

/** The first line as it is written, with its line end. Undefined if it has none, or is over the limit. */
export function readFirstLine(file: OpenFile): string | undefined {
  const [first] = blocks(chunksForward(file), false);
  return first?.at(-1) === NEWLINE ? first.toString() : undefined;
}

/** What `pick` first finds in some lines. */
export function pickFrom<T>(lines: Iterable<Line>, pick: (line: Line) => T | undefined): T | undefined {
  for (const line of lines) {
    const picked = pick(line);
    if (picked !== undefined) return picked;
  }
  return undefined;
}
