import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  futimesSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn, realPath } from './files.ts';
import type { Steps } from './flush.ts';
import { isRunning } from './process.ts';
import { keepAccess } from './system-copy.ts';

export function withFile<T>(
  path: string | Buffer,
  flags: string,
  use: (descriptor: number) => T,
  mode = 0o600,
): T {
  const descriptor = openSync(path, flags, mode);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Flushes a file, or a folder's list of names, to the disk. */
export const syncPath = (path: string | Buffer): void => withFile(path, 'r', fsyncSync);

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Named for its writer, so that one left by a killed process can be told from one in use. */
export const temporaryBeside = (path: string, writer = process.pid): string =>
  join(dirname(path), `.${basename(path).slice(0, 60)}.${writer}.rootbound-tmp`);

/** The id of the process that made a temporary file, or undefined for any other name. */
export function temporaryWriter(name: string): number | undefined {
  const pid = /\.(\d+)\.rootbound-tmp$/.exec(name)?.[1];
  return pid === undefined ? undefined : Number(pid);
}

/** The temporary files in a folder that a killed process has left behind. */
export const abandonedTemporaries = (folder: string): string[] =>
  namesIn(folder)
    .filter((name) => !isRunning(temporaryWriter(name) ?? process.pid))
    .map((name) => join(folder, name));

export function removeAbandonedBeside(path: string): void {
  for (const abandoned of abandonedTemporaries(dirname(path)))
    rmSync(abandoned, { force: true, recursive: true });
}

/** Replaces one of our own short-lived records at once, without waiting for the disk. */
export function writeAtomic(file: string, data: string | Buffer): void {
  const temporary = temporaryBeside(file);
  try {
    writeFileSync(temporary, data, { mode: 0o600 });
    renameSync(temporary, file);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

interface DurableWriteOptions {
  /** For a new file. An existing one keeps its mode and owner. */
  mode?: number;
  keepTime?: boolean;
  /** Asked just before the new content takes the file's place. If it says no, nothing changes. */
  onlyIf?: () => boolean;
}

let staged = 0;

/** Replaces a file so that a crash leaves the old content or the new. A symlink stays a symlink. */
export function* replaceFile(
  path: string,
  data: string | Uint8Array,
  options: DurableWriteOptions = {},
): Steps<boolean> {
  const file = realPath(path);
  const before = statSync(file, { throwIfNoEntry: false });
  removeAbandonedBeside(file);
  const temporary = temporaryBeside(join(dirname(file), `${++staged}-${basename(file)}`));
  try {
    withFile(temporary, 'w', (descriptor) => {
      writeFileSync(descriptor, data);
      if (!before) return fchmodSync(descriptor, options.mode ?? 0o600);
      if (process.getuid?.() === 0) fchownSync(descriptor, before.uid, before.gid);
      keepAccess(file, before, temporary);
      if (options.keepTime) futimesSync(descriptor, before.atimeMs / 1000, before.mtimeMs / 1000);
    });
    yield [temporary];
    if (options.onlyIf?.() === false) {
      rmSync(temporary);
      return false;
    }
    renameSync(temporary, file);
    return true;
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Does the steps that replace one file at once. If they did replace it, the new one is durable by then. */
export function replaceNow(path: string, steps: Steps<boolean>): boolean {
  let step = steps.next();
  while (!step.done) {
    try {
      step.value.forEach(syncPath);
    } catch (error) {
      steps.throw(error);
    }
    step = steps.next();
  }
  if (step.value) syncPath(dirname(realPath(path)));
  return step.value;
}

export const writeDurable = (
  path: string,
  data: string | Uint8Array,
  options?: DurableWriteOptions,
): boolean => replaceNow(path, replaceFile(path, data, options));
