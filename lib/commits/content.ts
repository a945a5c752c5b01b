// What a file is, judged by its content alone.
import { agents } from '../agents/index.ts';
import { isBundle } from '../formats/bundle-mark.ts';
import { parseLine } from '../formats/json.ts';
import type { Blob } from './blobs.ts';
import { type RegistryContent, readRegistryContent } from './registries.ts';

export type Content =
  { kind: 'transcript' | 'prompt history'; agent: string } | { kind: 'bundle' } | RegistryContent;

const FIRST_READ = 2 ** 14;
/** Room for a first line with a pasted image, or for a registry. No more of any file is read. */
const MAX_READ = 2 ** 24;
/** Room for the schema of a database. */
const DOCUMENT_READ = 2 ** 21;
const SQLITE_START = 'SQLite format 3\0';
const LINES_SAMPLED = 50;
const GZIP_FIRST_BYTE = 0x1f;

/** The first lines that are not blank. The last line of a part of a file is cut off, and left out. */
function sampleLines(text: string, isWhole: boolean): string[] {
  const lines = [];
  for (const { 0: line, index } of text.matchAll(/\S[^\n]*/g)) {
    if (!isWhole && index + line.length === text.length) break;
    if (lines.push(line) === LINES_SAMPLED) break;
  }
  return lines;
}

function recogniseLines(lines: string[]): Content | undefined {
  const parsed = lines
    .filter((line) => line.trimEnd().endsWith('}'))
    .map(parseLine)
    .filter((line) => line !== undefined);
  // A document that quotes a transcript is mostly prose. A real one has at most a torn line here and there.
  const prose = lines.filter((line) => !line.startsWith('{'));
  if (prose.length >= parsed.length) return undefined;
  for (const line of parsed) {
    for (const agent of agents) {
      const kind = agent.sessions.recognise?.kindOf(line);
      if (kind) return { kind, agent: agent.name };
    }
  }
  return undefined;
}

/** For a transcript that is one JSON object, or a database. */
function recogniseDocument(bytes: Buffer): Content | undefined {
  const start = bytes.toString('latin1', 0, DOCUMENT_READ);
  const agent = agents.find(({ sessions }) => sessions.recognise?.document?.isTranscript(start));
  return agent && { kind: 'transcript', agent: agent.name };
}

/** Editors on Windows save UTF-16 with a byte-order mark. */
const decode = (bytes: Buffer): string =>
  bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8');

export function classifyContent({ size, start }: Pick<Blob, 'size' | 'start'>): Content | undefined {
  const opening = start(FIRST_READ).subarray(0, FIRST_READ);
  // Trying to unpack every file would be slow.
  if (opening[0] === GZIP_FIRST_BYTE && isBundle(opening)) return { kind: 'bundle' };
  if (opening.toString('latin1').startsWith(SQLITE_START)) return recogniseDocument(start(DOCUMENT_READ));
  if (!/^\s*\{/.test(decode(opening))) return undefined;
  const bytes = start(MAX_READ);
  const [text, isWhole] = [decode(bytes), bytes.length === size];
  return (
    recogniseLines(sampleLines(text, isWhole)) ??
    recogniseDocument(bytes) ??
    (isWhole ? readRegistryContent(text) : undefined)
  );
}
