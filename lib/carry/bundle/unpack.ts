// Reads a bundle into a private folder. Its files get numbers there, so no name in it ever reaches the file system.
import { createHash } from 'node:crypto';
import { closeSync, fsync, openSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import type { UnpackedFile } from '../../agents/contract/relocation.ts';
import { BUNDLE_FOLDER } from '../../formats/bundle-mark.ts';
import { describeSize } from '../../system/limits.ts';
import { readText } from '../../system/read.ts';
import { describeError, errorCode, Refusal } from '../../system/refusal.ts';
import type { Staging } from '../staging-folder.ts';
import {
  BUNDLE_LIMITS,
  folderInBundle,
  isRelativeName,
  type ListedFile,
  type Manifest,
  MANIFEST,
  parseManifest,
} from './manifest.ts';

export interface BundleSource {
  /** For messages. */
  name: string;
  stream: NodeJS.ReadableStream;
}

export interface Bundle {
  name: string;
  manifest: Manifest;
  /** The files of a session, or an agent's shared ones. */
  filesOf: (group: { agent: string; id?: string; files: ListedFile[] }) => UnpackedFile[];
}

/** `sha256` is set once the whole file has come. */
type Entries = Map<string, { path: string; size: number; sha256?: string }>;

/** A file of this size is worth a flush of its own, which shortens the one for all at the end. */
const LARGE = 2 ** 20;

/** An entry's name below the bundle's folder; undefined for a folder. */
function nameOf({ path, type, size }: ReadEntry, bundle: string): string | undefined {
  const refused = (cause: string): Refusal =>
    new Refusal(`${bundle} is refused: its entry ${JSON.stringify(path)} ${cause}.`);
  const name = path.replace(/^\.\//, '').replace(/\/$/, '');
  if (type !== 'File' && type !== 'Directory')
    throw refused(`is a ${/Link/.test(type) ? 'link' : 'special file'}`);
  if (path !== './' && !isRelativeName(name)) throw refused('has an absolute path or ".." in its name');
  if (type === 'Directory') return undefined;
  if (!name.startsWith(`${BUNDLE_FOLDER}/`)) throw refused('is not part of a rootbound bundle');
  const own = name.slice(BUNDLE_FOLDER.length + 1);
  const limit = own === MANIFEST ? BUNDLE_LIMITS.manifest : BUNDLE_LIMITS.bytes;
  if (size > limit) throw refused(`is larger than the limit of ${describeSize(limit)}`);
  return own;
}

async function readEntries(
  { name: bundle, stream }: BundleSource,
  folder: string,
  progress: (text: string) => void,
): Promise<Entries> {
  const entries: Entries = new Map();
  let [bytes, count] = [0, 0];
  let failure: unknown;

  let flushing: Promise<void> | undefined;

  /** The disk writes it while the next files are read. One flush runs at a time, and none is waited for. */
  function close(descriptor: number, size: number): void {
    if (flushing || size < LARGE) return closeSync(descriptor);
    flushing = promisify(fsync)(descriptor)
      .finally(() => closeSync(descriptor))
      .catch((error: unknown) => void (failure ??= error))
      .then(() => (flushing = undefined));
  }

  function save(entry: ReadEntry): void {
    if (++count > BUNDLE_LIMITS.entries)
      throw new Refusal(`${bundle} has more than the limit of ${BUNDLE_LIMITS.entries} entries.`);
    const name = nameOf(entry, bundle);
    if (name === undefined) return entry.resume();
    if (entries.has(name)) throw new Refusal(`${bundle} is refused: it has ${name} twice.`);
    const [path, hash] = [join(folder, String(count)), createHash('sha256')];
    const descriptor = openSync(path, 'wx', 0o600);
    entries.set(name, { path, size: entry.size });
    entry.on('end', () => {
      entries.set(name, { path, size: entry.size, sha256: hash.digest('hex') });
      close(descriptor, entry.size);
    });
    entry.on('data', (chunk) => {
      hash.update(chunk);
      writeFileSync(descriptor, chunk);
    });
  }

  const parser = new Parser({ strict: true });
  parser
    .on('entry', save)
    .on('ignoredEntry', save)
    .on('error', (error) => (failure ??= error));
  await pipeline(stream, createGunzip({ chunkSize: 2 ** 18 }), async (tar: AsyncIterable<Buffer>) => {
    for await (const chunk of tar) {
      if ((bytes += chunk.length) > BUNDLE_LIMITS.bytes)
        failure ??= new Refusal(
          `${bundle} unpacks to more than the limit of ${describeSize(BUNDLE_LIMITS.bytes)}.`,
        );
      try {
        parser.write(chunk);
      } catch (error) {
        failure ??= error;
      }
      if (failure) throw failure;
      progress(`Unpacked ${describeSize(bytes)}`);
    }
    parser.end();
  }).catch((error: unknown) => (failure ??= error));
  await flushing;
  if (!failure) return entries;
  if (!/^(Z_|TAR_)/.test(errorCode(failure) ?? '')) throw failure;
  throw new Refusal(`${bundle} is cut short, damaged or no bundle: ${describeError(failure)}.`);
}

function checkDigests(manifest: Manifest, entries: Entries, bundle: string): void {
  const unlisted = new Set(entries.keys());
  unlisted.delete(MANIFEST);
  for (const group of [...manifest.sessions, ...manifest.shared]) {
    for (const { name, size, sha256 } of group.files) {
      const path = `${folderInBundle(group)}/${name}`;
      const entry = entries.get(path);
      if (!entry || !unlisted.delete(path))
        throw new Refusal(`${bundle} has been altered: ${path} is missing.`);
      if (entry.sha256 !== sha256 || entry.size !== size)
        throw new Refusal(`${bundle} has been altered: ${path} does not match its digest.`);
    }
  }
  for (const path of unlisted)
    throw new Refusal(`${bundle} has been altered: its manifest does not list ${path}.`);
}

/** Refuses a bundle unless it is whole, and exactly what its manifest says. */
export async function unpackBundle(
  source: BundleSource,
  { unpacked: folder, kept }: Staging,
  progress: (text: string) => void,
): Promise<Bundle> {
  const { name } = source;
  const entries = await readEntries(source, folder, progress);
  const stored = entries.get(MANIFEST);
  if (stored?.sha256 === undefined)
    throw new Refusal(`${name} is cut short, or no bundle: it has no ${MANIFEST}.`);
  const manifest = parseManifest(readText(stored.path, BUNDLE_LIMITS.manifest) ?? '', name);
  checkDigests(manifest, entries, name);
  return {
    name,
    manifest,
    filesOf: (group) =>
      group.files.map(({ name: own, modifiedMs }) => {
        const path = entries.get(`${folderInBundle(group)}/${own}`)?.path ?? '';
        return { name: own, path, kept: join(kept, basename(path)), modifiedMs };
      }),
  };
}
