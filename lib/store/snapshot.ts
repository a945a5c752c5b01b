import { isUtf8 } from 'node:buffer';
import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { contains } from '../paths/containment.ts';
import { newMark, writeMark } from '../paths/mark.ts';
import { removeAbandonedBeside, temporaryBeside, temporaryWriter, withFile } from '../system/durable.ts';
import { exists, isFolder, namesIn, realPath } from '../system/files.ts';
import { describeError, Refusal, unlessMissing } from '../system/refusal.ts';
import { connect, sqlite } from '../system/sqlite.ts';
import { takeBarrier } from './barrier.ts';
import { rootMarkFile, rootStanding } from './root-mark.ts';
import { type Root, statePath } from './root.ts';

interface Snapshot {
  path: string;
  /** The root that wrote the absolute paths in it. */
  original: string;
  files: number;
  databases: number;
  /** What was left out, such as sockets and pipes. */
  skipped: string[];
}

interface SnapshotOptions {
  /** A path that starts with one of these holds credentials, and must stay out. */
  secret: string[];
  /** May mend the copy before it appears. */
  finish: (copy: string) => void;
  warn: (text: string) => void;
}

const SQLITE_HEADER = Buffer.from('SQLite format 3\0');

function isDatabase(file: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0 || stats.size % 512 !== 0) return false;
  const start = Buffer.alloc(SQLITE_HEADER.length);
  unlessMissing(() => withFile(file, 'r', (descriptor) => readSync(descriptor, start)));
  return start.equals(SQLITE_HEADER);
}

const isDatabaseSideFile = (path: string): boolean =>
  /-(wal|shm|journal)$/.test(path) && isDatabase(path.slice(0, path.lastIndexOf('-')));

async function copyDatabase(from: string, to: string): Promise<void> {
  // A read-only connection leaves behind the side files that it made; a writable one folds in those it found.
  const database = connect(from, { readOnly: exists(`${from}-wal`) || exists(`${from}-journal`) });
  try {
    // One read transaction, or the backup would start again after every write.
    database.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
    await sqlite().backup(database, to, { rate: 100_000 });
  } catch (error) {
    throw new Refusal(`Cannot take a snapshot of the database ${from}: ${describeError(error)}.`);
  } finally {
    if (database.isTransaction) database.exec('ROLLBACK');
    database.close();
  }
}

/** A link into the root leads into the copy, and one out of it to where it always led. */
function linkTarget(link: string, root: string): string {
  const written = readlinkSync(link);
  const target = realPath(isAbsolute(written) ? written : `${dirname(link)}/${written}`);
  if (contains(root, target)) return relative(dirname(link), target) || '.';
  return isAbsolute(written) ? written : target;
}

function keepModeAndTime(path: string, stats: Stats): void {
  chmodSync(path, stats.mode);
  utimesSync(path, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

/** For a name that is not UTF-8, in a form that `printf` turns back into its bytes. */
const escapedName = (name: Buffer): string =>
  name
    .toString('latin1')
    .replace(/[^ -~]|\\/g, (byte) => `\\x${Buffer.from(byte, 'latin1').toString('hex')}`);

async function copyRoot(
  root: Root,
  destination: string,
  snapshot: Snapshot,
  { secret, warn }: SnapshotOptions,
): Promise<void> {
  // Journals name the original's files, which an `undo` in the copy must never reach. Save points hold
  // secrets such as `.env`.
  const leftOut = ['barrier.sqlite3', 'carries', 'published.json', 'saves'].map((name) =>
    statePath(root, name),
  );

  function skip(path: string, cause: string): void {
    snapshot.skipped.push(path);
    warn(`${path} ${cause}, and was left out.`);
  }

  async function copy(from: string, to: string): Promise<void> {
    // The state folder is copied even through a link, since the snapshot's mark goes into it.
    const stats = (from === statePath(root) ? statSync : lstatSync)(from, { throwIfNoEntry: false });
    if (!stats || leftOut.includes(from) || temporaryWriter(from) || isDatabaseSideFile(from)) return;
    if (secret.some((start) => from.startsWith(start))) {
      skip(from, 'holds credentials');
    } else if (stats.isDirectory()) {
      mkdirSync(to, { mode: 0o700 });
      for (const name of unlessMissing(() => readdirSync(from, 'buffer')) ?? []) {
        if (isUtf8(name)) await copy(join(from, name.toString()), join(to, name.toString()));
        else skip(join(from, escapedName(name)), 'has a name that is not UTF-8');
      }
      keepModeAndTime(to, stats);
    } else if (stats.isSymbolicLink()) {
      unlessMissing(() => {
        if (isUtf8(readlinkSync(from, 'buffer'))) symlinkSync(linkTarget(from, root.path), to);
        else skip(from, 'leads to a name that is not UTF-8');
      });
    } else if (!stats.isFile()) {
      skip(from, 'is not a file, a folder or a link');
    } else if (isDatabase(from)) {
      await copyDatabase(from, to);
      keepModeAndTime(to, stats);
      snapshot.databases++;
      snapshot.files++;
    } else {
      unlessMissing(() => {
        copyFileSync(from, to, constants.COPYFILE_FICLONE);
        keepModeAndTime(to, stats);
        snapshot.files++;
      });
    }
  }
  await copy(root.path, destination);
}

function prepareDestination(root: Root, path: string): void {
  if (!isFolder(root.path)) throw new Refusal(`The root ${root.path} does not exist.`);
  if (contains(root.path, path))
    throw new Refusal(`${path} lies in the root ${root.path}. Choose a folder outside it.`);
  if (exists(path) && (!isFolder(path) || namesIn(path).length > 0)) {
    throw new Refusal(`${path} exists already, and a snapshot never overwrites. Choose a new folder.`);
  }
  mkdirSync(dirname(path), { recursive: true });
  // What a killed snapshot left behind.
  removeAbandonedBeside(path);
}

/** Copies a root that may be in use, and writes nothing to it. The copy appears whole or not at all. */
export async function takeSnapshot(
  root: Root,
  destination: string,
  options: SnapshotOptions,
): Promise<Snapshot> {
  const path = realPath(destination);
  prepareDestination(root, path);
  const standing = rootStanding(root);
  const mark = standing.kind === 'unmarked' ? newMark(root.path) : standing.mark;
  const snapshot: Snapshot = { path, original: mark.path, files: 0, databases: 0, skipped: [] };
  const temporary = temporaryBeside(path);
  // A root that never had a barrier has no carry at work, and is not given one.
  const barrier = exists(statePath(root, 'barrier.sqlite3')) ? takeBarrier(root, 'carry') : undefined;
  try {
    await copyRoot(root, temporary, snapshot, options);
    options.finish(temporary);
    writeMark(rootMarkFile(temporary), { ...mark, snapshot: true });
    renameSync(temporary, path);
    return snapshot;
  } finally {
    barrier?.release();
    rmSync(temporary, { recursive: true, force: true });
  }
}
