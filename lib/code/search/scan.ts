// Runs in a worker thread, which can be ended in the middle of a regular expression that never would.
import { blobId, readContent } from '../content.ts';
import { type Change, changesIn, type SharedBatches, untaken } from './changes.ts';
import { type Grammar, grammarOf } from './grammars.ts';
import type { Query } from './query.ts';

export interface ScanJob {
  top: string;
  files: string[];
  query: Query;
  /** The time after which no further file is opened. */
  deadline: number;
  /** What it may take on of the freshness check, once the files are read. */
  shared: SharedBatches;
}

/** One line with a match, and the columns at which each match starts and ends. */
export interface Hit {
  line: number;
  spans: [number, number][];
  text: string;
  /** Only in a file that may have definitions. */
  following: string[];
  /** How much it looks like a definition, which decides what is kept and parsed first when not all can be. */
  promise: number;
}

export interface FileHits {
  file: string;
  /** All its lines with a match. Past a limit they are counted but not kept in `hits`. */
  count: number;
  hits: Hit[];
  source?: { grammar: Grammar; blob: string; size: number } | undefined;
}

export interface ScanResult {
  found: FileHits[];
  unread: { file: string; reason: string }[];
  /** How many files were left at the deadline. */
  left: number;
}

/** Of each degree of promise. */
const MOST_HITS = 2000;
const MOST_SPANS = 20;
const SHOWN_WIDTH = 200;
const FOLLOWING_LINES = 2;

const KEYWORD =
  /\b(function|class|interface|type|enum|namespace|const|let|var|def|func|fn|struct|trait|union|mod|static|macro_rules)\b[^=]*$/;

const lineEnd = (text: string, from: number): number => {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
};

const lineAt = (text: string, start: number, end = lineEnd(text, start)): string =>
  text.slice(start, text[end - 1] === '\r' ? end - 1 : end);

/** The part of a long line around a column. */
function excerpt(line: string, column = 0): string {
  const from = line.length > SHOWN_WIDTH ? Math.max(0, column - SHOWN_WIDTH / 4) : 0;
  const to = from + SHOWN_WIDTH;
  return `${from > 0 ? '…' : ''}${line.slice(from, to).trimEnd()}${to < line.length ? '…' : ''}`;
}

/** Calls back with the number and the start of each line that may match. */
function eachLine(
  text: string,
  { literal }: Query,
  visit: (line: number, start: number, end: number) => void,
): void {
  const next = (from: number): number => (literal === undefined ? from : text.indexOf(literal, from));
  for (let line = 1, start = 0, found = next(0); found >= 0 && start < text.length; line++) {
    const end = lineEnd(text, start);
    if (found <= end) {
      visit(line, start, end);
      found = next(end + 1);
    }
    start = end + 1;
  }
}

function spansIn(line: string, pattern: RegExp): Hit['spans'] {
  const spans: Hit['spans'] = [];
  pattern.lastIndex = 0;
  for (let match; spans.length < MOST_SPANS && (match = pattern.exec(line));) {
    spans.push([match.index, pattern.lastIndex]);
    if (match[0] === '') break;
  }
  return spans;
}

function promiseOf(line: string, [start, end]: [number, number]): number {
  const before = Math.max(0, start - SHOWN_WIDTH / 2);
  if (KEYWORD.test(line.slice(before, Math.min(end, start + SHOWN_WIDTH)))) return 2;
  return /^[\w\s*#]*$/.test(line.slice(before, start)) ? 1 : 0;
}

function linesAfter(text: string, end: number): string[] {
  const lines = [];
  for (
    let start = end + 1;
    lines.length < FOLLOWING_LINES && start < text.length;
    start = lineEnd(text, start) + 1
  ) {
    lines.push(excerpt(lineAt(text, start)));
  }
  return lines;
}

function scanFiles({ top, files, query, deadline }: ScanJob): ScanResult {
  const result: ScanResult = { found: [], unread: [], left: 0 };
  const needle = Buffer.from(query.literal ?? '');
  const kept = [0, 0, 0];
  for (const [index, file] of files.entries()) {
    if (Date.now() > deadline) return { ...result, left: files.length - index };
    const content = readContent(`${top}/${file}`);
    if (content.kind === 'unread') result.unread.push({ file, reason: content.reason });
    if (content.kind !== 'text' || !content.utf8.includes(needle)) continue;
    const text = content.utf8.toString();
    const grammar = grammarOf(file);
    const hits: Hit[] = [];
    let count = 0;
    eachLine(text, query, (line, start, end) => {
      const whole = lineAt(text, start, end);
      const spans = spansIn(whole, query.pattern);
      if (!spans[0]) return;
      count++;
      const promise = grammar ? promiseOf(whole, spans[0]) : 0;
      if ((kept[promise] = (kept[promise] ?? 0) + 1) > MOST_HITS) return;
      const following = grammar ? linesAfter(text, end) : [];
      hits.push({ line, spans, text: excerpt(whole, spans[0][0]), following, promise });
    });
    if (count === 0) continue;
    const source =
      grammar && hits.length > 0
        ? { grammar, blob: blobId(content.bytes), size: content.bytes.length }
        : undefined;
    // A slice of a string keeps the whole file in memory, and a copy does not.
    result.found.push({ file, count, hits: structuredClone(hits), source });
  }
  return result;
}

export type ScanReport = ScanResult & { changes: Change[] };

export const runScanJob = (job: ScanJob): ScanReport => ({
  ...scanFiles(job),
  changes: Array.from(untaken(job.shared), (batch) => changesIn(job.top, batch)).flat(),
});
