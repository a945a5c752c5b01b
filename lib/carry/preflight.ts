import { accessSync, constants, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { refuseExternalWrites } from '../store/root-mark.ts';
import { type Root, statePath } from '../store/root.ts';
import { exists, realPath } from '../system/files.ts';
import { mountPoints } from '../system/mounts.ts';
import { errorCode, Refusal } from '../system/refusal.ts';
import { relink, stagedLink } from '../writes/relink.ts';
import type { Write } from '../writes/write.ts';

const CAUSES: Record<string, string> = {
  EROFS: 'it is on a read-only file system',
  EACCES: 'permission is denied',
};

export function refuseUnwritable(path: string): void {
  try {
    accessSync(path, constants.W_OK);
  } catch (error) {
    throw new Refusal(
      `Cannot write to ${path}: ${CAUSES[errorCode(error) ?? ''] ?? errorCode(error)}. Nothing was changed.`,
    );
  }
}

/** A symlink that gets a new target is replaced from beside it, and what it leads to is not touched. */
export const pathsToWrite = ({ kind, paths }: Write): string[] =>
  kind === relink.kind ? paths.map(stagedLink) : paths;

/** Refuses, before the first write, whatever can be known to fail. */
export function preflight(root: Root, writes: Write[]): void {
  const mounts = mountPoints();
  const paths = new Set([statePath(root, 'carries'), ...writes.flatMap(pathsToWrite)]);
  refuseExternalWrites(root, paths);
  const checked = new Set<string>();
  for (const path of paths) {
    const real = realPath(path);
    if (mounts.has(real)) {
      throw new Refusal(
        `Cannot change ${path}: it is mounted by itself, so it cannot be replaced safely. Nothing was changed. ` +
          'Run this outside the container, or mount the folder around it instead.',
      );
    }
    let folder = dirname(path);
    while (!exists(folder)) folder = dirname(folder);
    if (!statSync(folder).isDirectory())
      throw new Refusal(`Cannot write ${path}: ${folder} is not a folder.`);
    if (!checked.has(folder)) refuseUnwritable(folder);
    checked.add(folder);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    refuseUnwritable(path);
    // A file is replaced where its symlink leads.
    if (real !== path) refuseUnwritable(dirname(real));
  }
}
