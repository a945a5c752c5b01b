import { locate } from '../paths/location.ts';
import { newMark, readMark, type Standing, standingOf, writeMark } from '../paths/mark.ts';
import { Refusal } from '../system/refusal.ts';
import { type Root, statePath } from './root.ts';
import { suggest } from './suggest.ts';

export const rootMarkFile = (path: string): string => statePath({ path }, 'published.json');

export const rootStanding = (root: Root): Standing =>
  standingOf(root.path, (path) => readMark(rootMarkFile(path)));

/** Marks a root at its first use, so that a later copy can tell what it is. */
export function markRootInUse(root: Root): void {
  if (rootStanding(root).kind === 'unmarked') writeMark(rootMarkFile(root.path), newMark(root.path));
}

/** Declares a root live where it is. A copy gets an id of its own. Returns whether that changed anything. */
export function publishRoot(root: Root): boolean {
  const standing = rootStanding(root);
  if (standing.kind === 'live') return false;
  writeMark(
    rootMarkFile(root.path),
    newMark(root.path, standing.kind === 'moved' ? standing.mark.id : undefined),
  );
  return true;
}

/** A copy shares everything outside itself with its original, so it may write none of it. */
export function refuseExternalWrites(root: Root, paths: Iterable<string>): void {
  const standing = rootStanding(root);
  if (standing.kind !== 'copy') return;
  for (const path of paths) {
    if (locate(path, root.path).kind === 'rooted') continue;
    throw new Refusal(
      `Cannot write ${path}: it is external to the root ${root.path}, which is a copy of ${standing.mark.path}. ` +
        'If the copy is to take over, publish it first.',
      suggest(root, 'publish'),
    );
  }
}
