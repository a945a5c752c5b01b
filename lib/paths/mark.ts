import { dirname } from 'node:path';
import { readJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { makePrivateFolder, writeDurable } from '../system/durable.ts';
import { realPath } from '../system/files.ts';
import { type FolderIdentity, folderIdentity, isSameFolder } from '../system/folder-identity.ts';
import { LIMITS } from '../system/limits.ts';
import { Refusal } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';

/** Where a root or a repository was last in use. */
export interface Mark extends FolderIdentity {
  version: 1;
  id: string;
  path: string;
  /** Set by `snapshot`. Such a root stays a copy even when its original is gone. */
  snapshot?: true;
  /** Where a root was before it was published here. */
  formerPath?: string;
}

export type Standing = { kind: 'unmarked' } | { kind: 'live' | 'copy' | 'moved' | 'unsure'; mark: Mark };

export function newMark(path: string, id: string = crypto.randomUUID()): Mark {
  const { device, inode } = folderIdentity(path);
  return { version: 1, id, path, device, inode };
}

export const markText = (mark: Mark): string => `${JSON.stringify(mark, undefined, 2)}\n`;

export function readMark(file: string): Mark | undefined {
  const stored = readJsonObject(file, LIMITS.configFile);
  if (!stored) return undefined;
  refuseNewerVersion(stored.version, 1, file);
  const { id, path, device, inode } = stored;
  const placed = typeof path === 'string' && path.startsWith('/') && !path.includes('\0');
  if (!isPlainName(id) || !placed || typeof device !== 'string' || typeof inode !== 'string') {
    throw new Refusal(`${file} is not a published mark. Delete it, and a new one is written.`);
  }
  const { snapshot, formerPath } = stored;
  return {
    version: 1,
    id,
    path,
    device,
    inode,
    ...(snapshot === true && { snapshot }),
    ...(typeof formerPath === 'string' && { formerPath }),
  };
}

export function writeMark(file: string, mark: Mark): void {
  makePrivateFolder(dirname(file));
  writeDurable(file, markText(mark));
}

/** What has happened to `folder` since its mark was written. `markOf` reads the mark of any such folder. */
export function standingOf(folder: string, markOf: (folder: string) => Mark | undefined): Standing {
  const mark = markOf(folder);
  if (!mark) return { kind: 'unmarked' };
  if (mark.snapshot) return { kind: 'copy', mark };
  if (mark.path === folder) return { kind: 'live', mark };
  // A symlink left at the old path leads here: it holds the same id, but is no original.
  if (realPath(mark.path) === folder) return { kind: 'moved', mark };
  if (markOf(mark.path)?.id === mark.id) return { kind: 'copy', mark };
  return { kind: isSameFolder(mark, folder) ? 'moved' : 'unsure', mark };
}
