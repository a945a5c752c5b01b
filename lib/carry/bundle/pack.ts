// Writes a bundle as a stream. The manifest comes last, so that each file is read once.
import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { Header, Pax } from 'tar';
import type { PackedFile } from '../../agents/contract/relocation.ts';
import { BUNDLE_COMMENT, BUNDLE_FOLDER } from '../../formats/bundle-mark.ts';
import { chunksForward, type OpenFile, readRange } from '../../formats/json-lines.ts';
import { parseLine } from '../../formats/json.ts';
import { describeSize, LIMITS } from '../../system/limits.ts';
import { Refusal, unlessMissing } from '../../system/refusal.ts';
import { BUNDLE_LIMITS, type ListedFile, type Manifest, MANIFEST } from './manifest.ts';

const BLOCK = 512;
/** On transcripts, higher levels take several times as long and save little. */
const LEVEL = 3;

/** Some files, and the list in the manifest that is filled as they are written. */
export interface FileGroup {
  folder: string;
  files: () => PackedFile[];
  listed: ListedFile[];
}

function* header(
  name: string,
  size: number,
  modifiedMs: number,
  type: 'File' | 'Directory' = 'File',
): Generator<Buffer> {
  const path = `${BUNDLE_FOLDER}/${name}`;
  const fields = {
    path,
    size,
    type,
    mode: type === 'File' ? 0o600 : 0o700,
    mtime: new Date(modifiedMs),
    uid: 0,
    gid: 0,
  };
  const block = Buffer.alloc(BLOCK);
  if (new Header(fields).encode(block)) yield new Pax({ path, size }).encode();
  yield block;
}

const padding = (size: number): Buffer => Buffer.alloc(-size & (BLOCK - 1));

/** A line that is being written is left out. One that lacks only its line end parses, and is whole. */
function wholeSize(file: OpenFile): number {
  const end = endOfLastLine(file);
  const isWhole =
    file.size - end <= LIMITS.transcriptLine && parseLine(readRange(file, end, file.size).toString());
  return isWhole ? file.size : end;
}

function endOfLastLine(file: OpenFile): number {
  for (let end = file.size; end > 0; end -= 2 ** 16) {
    const start = Math.max(0, end - 2 ** 16);
    const at = readRange(file, start, end).lastIndexOf('\n');
    if (at !== -1) return start + at + 1;
  }
  return 0;
}

function* entry(
  name: string,
  chunks: Iterable<Buffer>,
  size: number,
  modifiedMs: number,
): Generator<Buffer, string> {
  const hash = createHash('sha256');
  let written = 0;
  yield* header(name, size, modifiedMs);
  for (const chunk of chunks) {
    hash.update(chunk);
    written += chunk.length;
    yield chunk;
  }
  if (written !== size) throw new Refusal(`${name} changed while it was read. Try again.`);
  yield padding(size);
  return hash.digest('hex');
}

function* fileEntry({ folder, listed }: FileGroup, file: PackedFile): Generator<Buffer> {
  const { name } = file;
  const path = `${folder}/${name}`;
  if (!('path' in file)) {
    const chunks = 'chunks' in file ? file.chunks : (): Buffer[] => [file.content];
    const modifiedMs = Date.now();
    let size = 0;
    for (const chunk of chunks()) size += chunk.length;
    listed.push({ name, size, modifiedMs, sha256: yield* entry(path, chunks(), size, modifiedMs) });
    return;
  }
  // A client's clean-up may have taken it since it was listed.
  const descriptor = unlessMissing(() => openSync(file.path, 'r'));
  if (descriptor === undefined) return;
  try {
    const { size: whole, mtimeMs: modifiedMs } = fstatSync(descriptor);
    const size = file.isLog ? wholeSize({ descriptor, size: whole, modifiedMs }) : whole;
    const sha256 = yield* entry(path, chunksForward({ descriptor, size, modifiedMs }), size, modifiedMs);
    listed.push({ name, size, modifiedMs, sha256 });
  } finally {
    closeSync(descriptor);
  }
}

function* archive(
  manifest: Manifest,
  groups: FileGroup[],
  progress: (text: string) => void,
): Generator<Buffer> {
  let [bytes, entries] = [0, 2];
  yield* header('', 0, Date.now(), 'Directory');
  for (const group of groups) {
    for (const file of group.files()) {
      for (const chunk of fileEntry(group, file)) {
        progress(`Packed ${describeSize((bytes += chunk.length))}`);
        yield chunk;
      }
      if (++entries > BUNDLE_LIMITS.entries || bytes > BUNDLE_LIMITS.bytes - BUNDLE_LIMITS.manifest)
        throw new Refusal(
          'These sessions are more than one bundle may hold. Narrow them with --since or --agent.',
        );
    }
  }
  const content = Buffer.from(`${JSON.stringify(manifest, undefined, 2)}\n`);
  yield* entry(MANIFEST, [content], content.length, Date.now());
  yield Buffer.alloc(2 * BLOCK);
}

/** zlib's first output starts with the ten bytes of a plain gzip header. */
async function* withComment(gzip: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const [FLAGS, HAS_COMMENT, HEADER_LENGTH] = [3, 0x10, 10];
  let isFirst = true;
  for await (const chunk of gzip) {
    if (isFirst) {
      chunk[FLAGS] = HAS_COMMENT;
      yield Buffer.concat([chunk.subarray(0, HEADER_LENGTH), Buffer.from(`${BUNDLE_COMMENT}\0`)]);
    }
    yield chunk.subarray(isFirst ? HEADER_LENGTH : 0);
    isFirst = false;
  }
}

export const packBundle = (
  manifest: Manifest,
  groups: FileGroup[],
  output: NodeJS.WritableStream,
  progress: (text: string) => void,
): Promise<void> =>
  pipeline(
    archive(manifest, groups, progress),
    createGzip({ level: LEVEL, chunkSize: 2 ** 18 }),
    withComment,
    output,
  );
