// Copying, moving and removing whole trees so that a kill leaves each name whole or absent.
import {
  chmodSync,
  constants,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  type Stats,
} from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { syncPath, temporaryWriter } from '../system/durable.ts';
import { exists } from '../system/files.ts';
import { errorCode, Refusal } from '../system/refusal.ts';

/** The same on every run, so that a rerun finds what a killed one left. */
export const stagingName = (path: string, stage: 'partial' | 'leaving'): string =>
  join(dirname(path), `.${basename(path).slice(0, 60)}.rootbound-${stage}`);

/** Whether a path is, or is in, something half written, whose source is still whole. */
export const isHalfWritten = (path: string): boolean =>
  temporaryWriter(path) !== undefined || /\.rootbound-partial(\/|$)/.test(path);

/** A path and all that is under it, without following symlinks. */
export function* walk(path: string): Generator<[path: string, stats: Stats]> {
  const stats = lstatSync(path);
  yield [path, stats];
  if (stats.isDirectory()) for (const name of readdirSync(path)) yield* walk(join(path, name));
}

export function removeTree(path: string): void {
  if (!exists(path)) return;
  // Read-only folders, such as Go's module cache, cannot be emptied as they are.
  for (const [entry, stats] of walk(path)) {
    if (stats.isDirectory() && (stats.mode & 0o700) !== 0o700) chmodSync(entry, stats.mode | 0o700);
  }
  rmSync(path, { recursive: true });
}

export function refuseOverwrite(path: string): void {
  if (exists(path))
    throw new Refusal(`${path} exists already, and is never overwritten. Move it out of the way.`);
}

export function renameDurably(from: string, to: string): void {
  renameSync(from, to);
  for (const folder of new Set([dirname(to), dirname(from)])) syncPath(folder);
}

/** Copies a tree to the staging name of `to`, with modes, times and symlinks, and flushes it. */
export async function stageCopy(from: string, to: string, progress: (text: string) => void): Promise<string> {
  const partial = stagingName(to, 'partial');
  removeTree(partial);
  let copied = 0;
  const filter = (source: string): boolean => {
    if (++copied % 100 === 0) progress(`Copied ${copied} files`);
    const stats = lstatSync(source);
    // Sockets and pipes hold no data, and their programs make them anew.
    return !stats.isSocket() && !stats.isFIFO();
  };
  try {
    const mode = constants.COPYFILE_FICLONE;
    await cp(from, partial, {
      recursive: true,
      preserveTimestamps: true,
      verbatimSymlinks: true,
      mode,
      filter,
    });
    for (const [path, stats] of walk(partial)) if (!stats.isSymbolicLink()) syncPath(path);
  } catch (error) {
    removeTree(partial);
    throw error;
  }
  return partial;
}

/** Moves a tree, also across file systems. Run again after a kill, it goes on from where it was. */
export async function moveTree(from: string, to: string, progress: (text: string) => void): Promise<void> {
  const [partial, leaving] = [stagingName(to, 'partial'), stagingName(from, 'leaving')];
  if (!exists(leaving)) {
    if (!exists(from)) return;
    refuseOverwrite(to);
    mkdirSync(dirname(to), { recursive: true });
    try {
      return renameDurably(from, to);
    } catch (error) {
      if (errorCode(error) !== 'EXDEV') throw error;
    }
    await stageCopy(from, to, progress);
    // From here on the staged copy is known to be whole.
    renameDurably(from, leaving);
  }
  if (exists(partial)) {
    refuseOverwrite(to);
    renameDurably(partial, to);
  }
  if (!exists(to)) throw new Refusal(`${to} has gone missing. What is left of ${from} is in ${leaving}.`);
  removeTree(leaving);
}
