import { statSync } from 'node:fs';
import { nearestExisting } from './mounts.ts';
import { unlessMissing } from './refusal.ts';

/** What a folder keeps when it is renamed. Strings, because an inode can be above 2^53. */
export interface FolderIdentity {
  /** It can change with a reboot, so it counts only where nothing better was recorded. */
  device: string;
  inode: string;
  /** The time of birth, in nanoseconds. It tells a folder from a later one that reuses its inode. */
  born?: string | undefined;
}

export function folderIdentity(path: string): FolderIdentity {
  const { dev, ino, birthtimeNs } = statSync(path, { bigint: true });
  return { device: String(dev), inode: String(ino), born: String(birthtimeNs) };
}

/** Whether the folder that had this identity, at `known.path` if that was recorded, is the one at `path` now. */
export function isSameFolder(known: FolderIdentity & { path?: string }, path: string): boolean {
  const now = unlessMissing(() => folderIdentity(path));
  if (known.inode !== now?.inode) return false;
  if (known.born !== undefined) return known.born === now.born;
  if (known.device === now.device) return true;
  // A reboot can renumber a volume. It is the same one if the old place is on it too.
  return known.path !== undefined && folderIdentity(nearestExisting(known.path)).device === now.device;
}
