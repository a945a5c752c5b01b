// Puts saved files in place. It deletes nothing, and writes through no symlink.
import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { temporaryBeside } from '../../system/durable.ts';
import { describeError, errorCode } from '../../system/refusal.ts';
import { blobIdOf, digestOf, hasContent, presentFile, statsOf, SYMLINK } from '../files.ts';
import type { SavedFile } from '../history.ts';
import { upwards } from '../making/dangers.ts';
import { onDisk, shownPath } from '../names.ts';
import type { Store } from '../store.ts';

/** Why a file cannot be written under `top`, if that is so. */
export function obstacleTo(top: string, path: string): string | undefined {
  for (const folder of [...upwards(path)].slice(1, -1).reverse()) {
    const stats = statsOf(join(top, folder));
    if (stats && !stats.isDirectory())
      return `${shownPath(folder)} is ${stats.isSymbolicLink() ? 'a symlink' : 'not a folder'} now`;
  }
  const stats = statsOf(join(top, path));
  return stats && !hasContent(stats)
    ? `it is ${stats.isDirectory() ? 'a folder' : 'no plain file'} now`
    : undefined;
}

function put(target: string, { mode }: SavedFile, bytes: Buffer, mayReplace: () => boolean): boolean {
  const temporary = onDisk(temporaryBeside(join(dirname(target), 'restoring')));
  mkdirSync(onDisk(dirname(target)), { recursive: true });
  try {
    if (mode === SYMLINK) {
      symlinkSync(bytes, temporary);
    } else {
      writeFileSync(temporary, bytes, { flag: 'wx', mode: 0o600 });
      chmodSync(temporary, mode);
    }
    const isFree = mayReplace();
    if (isFree) renameSync(temporary, onDisk(target));
    return isFree;
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Gives why the file was left, if it was. What is there is replaced only if the store or git has its content. */
export function writeBack(
  store: Store,
  top: string,
  file: SavedFile,
  overwrites: boolean,
): string | undefined {
  const target = join(top, file.path);
  const mayReplace = (): boolean => {
    const now = presentFile(target);
    if (!now?.bytes) return !now;
    return store.has(digestOf(now.bytes)) || blobIdOf(now.bytes, file.last.head) === file.base;
  };
  try {
    const obstacle = obstacleTo(top, file.path);
    // On a volume that ignores case, it may be the one that was restored just before.
    if (obstacle === undefined && !overwrites && statsOf(target)) return 'another file is there';
    if (obstacle !== undefined || put(target, file, store.read(file), mayReplace)) return obstacle;
    return 'what is there now could not be saved first';
  } catch (error) {
    return errorCode(error) ? `it cannot be written (${errorCode(error)})` : describeError(error);
  }
}
