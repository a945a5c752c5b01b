// Tells git's own files from a user's that only have such names.
import { readFileSync, type Stats } from 'node:fs';
import { LIMITS } from '../system/limits.ts';
import { entryAt, parentOf, pathIn, type Subpath } from '../system/tree.ts';

const VALID_HEAD = /^(ref:\s*refs\/|[\da-f]{40})/;

function namesCommit(head: Buffer): boolean {
  const stats = entryAt(head);
  try {
    return (
      stats?.isFile() === true &&
      stats.size <= LIMITS.pointerFile &&
      VALID_HEAD.test(readFileSync(head, 'latin1'))
    );
  } catch {
    return false;
  }
}

/** The git folder that an entry of a tree belongs to. A checkout can lie in a bare repository, and is no part of it. */
export function gitFolderOf(top: string, subpath: Subpath): Subpath | undefined {
  for (let folder = subpath; folder !== '';) {
    folder = parentOf(folder);
    const entry = (name: string): Stats | undefined => entryAt(pathIn(top, `${folder}/${name}`));
    if (entry('.git')) return undefined;
    const hasObjects = entry('commondir') ?? (entry('objects') && entry('refs'));
    if (hasObjects && namesCommit(pathIn(top, `${folder}/HEAD`))) return folder;
  }
  return undefined;
}
