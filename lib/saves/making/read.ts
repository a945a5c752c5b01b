// Turns the chosen files into versions, and stores the contents that are new.
import { join } from 'node:path';
import { gitBytes, gitText, readingAt } from '../../checkout/git.ts';
import { describeSize } from '../../system/limits.ts';
import { errorCode } from '../../system/refusal.ts';
import { blobIdOf, digestOf, modeOf, readContent, SAVE_LIMITS, stampOf, SYMLINK } from '../files.ts';
import type { Store, Version } from '../store.ts';
import { type Chosen, type Omission, unreadable } from './select.ts';

export type Found = Omit<Version, 'id' | 'checkout' | 'first' | 'until' | 'maker' | 'fate'> & {
  changedMs: number;
};

export interface Reading {
  store: Store;
  top: string;
  head: string | null;
  /** The versions of the latest save point. */
  before: Map<string, Version>;
  omissions: Omission[];
}

export const keyOf = ({ path, staged }: Pick<Version, 'path' | 'staged'>): string => `${staged}${path}`;

/** A file that changed this recently may change again under the same stamp. FAT's clock ticks every two seconds. */
const UNSETTLED_MS = 2500;

type Content = Pick<Version, 'content' | 'size' | 'blob'>;

function stored({ store, head }: Reading, bytes: Buffer): Content {
  const content = digestOf(bytes);
  store.add(content, bytes);
  return { content, size: bytes.length, blob: blobIdOf(bytes, head) };
}

/** The latest version, if the file has not been touched since. */
export function untouched(before: Map<string, Version>, { path, stats }: Chosen): Version | undefined {
  const known = before.get(keyOf({ path, staged: 0 }));
  return stats && known?.stamp === stampOf(stats) ? known : undefined;
}

function workingVersion(reading: Reading, file: Chosen): Found[] {
  const { path, kind, base = null, stats, threat } = file;
  const common = { path, staged: 0, kind, base, threat };
  if (!stats)
    return [{ ...common, mode: 0, content: null, size: 0, blob: null, stamp: null, changedMs: Date.now() }];
  const stamp = Date.now() - stats.ctimeMs > UNSETTLED_MS ? stampOf(stats) : null;
  const about = { ...common, mode: modeOf(stats), stamp, changedMs: stats.ctimeMs };
  const known = untouched(reading.before, file);
  if (known) return [{ ...about, content: known.content, size: known.size, blob: known.blob }];
  let bytes;
  try {
    bytes = readContent(join(reading.top, path), stats);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') reading.omissions.push(unreadable(path, error));
    return [];
  }
  return [{ ...about, ...stored(reading, bytes) }];
}

/** The contents of blobs by their ids, up to the size of one file at a time. */
function storedBlobs(reading: Reading, repository: string, blobs: string[]): Map<string, Content> {
  const place = readingAt(reading.store.root, join(reading.top, repository));
  const sizes = gitText(place, ['cat-file', '--batch-check=%(objectsize)'], {
    input: `${blobs.join('\n')}\n`,
  });
  let room: number = SAVE_LIMITS.file;
  const fitting = sizes.split('\n').flatMap((line, index) => {
    const size = Number(line);
    if (!(size <= room)) return [];
    room -= size;
    return { blob: blobs[index] ?? '', size };
  });
  const input = fitting.map(({ blob }) => `${blob}\n`).join('');
  const output = gitBytes(place, ['cat-file', '--batch'], { input });
  let end = -1;
  return new Map(
    fitting.map(({ blob, size }) => {
      const start = output.indexOf('\n', end + 1) + 1;
      end = start + size;
      return [blob, stored(reading, output.subarray(start, end))];
    }),
  );
}

function stagedVersions(reading: Reading, files: Chosen[]): Found[] {
  const all = files.flatMap(({ staged, ...file }) => (staged ? { ...file, ...staged } : []));
  const contents = new Map<string | null, Content>(
    [...reading.before.values()].map((one) => [one.blob, one]),
  );
  const unknown = all.filter(({ blob }) => !contents.has(blob));
  for (const repository of new Set(unknown.map((file) => file.repository))) {
    const blobs = unknown.filter((file) => file.repository === repository).map(({ blob }) => blob);
    for (const [blob, content] of storedBlobs(reading, repository, blobs)) contents.set(blob, content);
  }
  return all.flatMap(({ path, kind, base = null, threat, mode, blob }) => {
    const { content, size = 0 } = contents.get(blob) ?? {};
    if (!content) {
      const reason = `its staged content is past the limit of ${describeSize(SAVE_LIMITS.file)}`;
      reading.omissions.push({ path, reason });
      return [];
    }
    const bits = Number.parseInt(mode, 8);
    const about = { path, staged: 1, kind, base, threat, stamp: null, changedMs: 0 };
    return { ...about, mode: bits === SYMLINK ? bits : bits & 0o777, content, size, blob };
  });
}

export const readVersions = (reading: Reading, files: Chosen[]): Found[] => [
  ...files.flatMap((file) => workingVersion(reading, file)),
  ...stagedVersions(reading, files),
];
