import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { errorCode } from '../system/refusal.ts';

/** The largest file that is searched, read or edited. */
const FILE_LIMIT = 64 * 2 ** 20;

export type Content =
  /** `bytes` is valid until the next read. `utf8` is the same text in UTF-8, with no byte-order mark. */
  | { kind: 'text'; bytes: Buffer; utf8: Buffer }
  /** Binary, missing, or no regular file. */
  | { kind: 'none' }
  | { kind: 'unread'; reason: string };

const SNIFF_BYTES = 8192;
const NOT_A_FILE = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENXIO']);

/** Reused, because a search would otherwise leave the garbage collector a copy of every file. */
const scratch = Buffer.allocUnsafeSlow(8 * 2 ** 20);

function asUtf8(bytes: Buffer): Buffer {
  const mark = bytes.toString('hex', 0, 3);
  if (mark === 'efbbbf') return bytes.subarray(3);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[mark.slice(0, 4)];
  return encoding ? Buffer.from(new TextDecoder(encoding).decode(bytes)) : bytes;
}

function readStart(descriptor: number, size: number): Buffer {
  const buffer = size > scratch.length ? Buffer.allocUnsafe(size) : scratch;
  let length = 0;
  for (let read = -1; read !== 0 && length < size; length += read) {
    read = readSync(descriptor, buffer, length, size - length, length);
  }
  return buffer.subarray(0, length);
}

function readOpenFile(descriptor: number): Content {
  const stats = fstatSync(descriptor);
  if (!stats.isFile()) return { kind: 'none' };
  if (stats.size > scratch.length && asUtf8(readStart(descriptor, SNIFF_BYTES)).includes(0))
    return { kind: 'none' };
  if (stats.size > FILE_LIMIT) return { kind: 'unread', reason: `larger than ${FILE_LIMIT / 2 ** 20} MiB` };
  const bytes = readStart(descriptor, stats.size);
  const utf8 = asUtf8(bytes);
  return utf8.includes(0) ? { kind: 'none' } : { kind: 'text', bytes, utf8 };
}

/** Reads a text file. It follows no symlink, and never waits on a pipe. */
export function readContent(file: string): Content {
  let descriptor;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return readOpenFile(descriptor);
  } catch (error) {
    const code = errorCode(error) ?? String(error);
    if (code === 'ENOENT' && file.includes('\ufffd'))
      return { kind: 'unread', reason: 'its name is not UTF-8' };
    return NOT_A_FILE.has(code)
      ? { kind: 'none' }
      : { kind: 'unread', reason: code === 'EACCES' ? 'no permission' : code };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The id that git gives to these bytes. */
export const blobId = (bytes: Buffer, algorithm = 'sha1'): string =>
  createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
