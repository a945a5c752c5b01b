import { contains } from '../paths/containment.ts';
import { locate } from '../paths/location.ts';
import { newMark, readMark, type Standing, standingOf, writeMark } from '../paths/mark.ts';
import { realPath } from '../system/files.ts';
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
  const mark = newMark(root.path, standing.kind === 'moved' ? standing.mark.id : undefined);
  writeMark(
    rootMarkFile(root.path),
    standing.kind === 'unmarked' ? mark : { ...mark, formerPath: standing.mark.path },
  );
  return true;
}

/** Where the home folder was, if the root has come here inside it, as to a new machine. */
export function formerHome(root: Root): { from: string; to: string } | undefined {
  const standing = rootStanding(root);
  if (standing.kind === 'unmarked' || !root.env.HOME) return undefined;
  const former = standing.mark.path === root.path ? standing.mark.formerPath : standing.mark.path;
  const to = realPath(root.env.HOME);
  const below = root.path.slice(to.length);
  return contains(to, root.path) && below !== '' && former?.endsWith(below)
    ? { from: former.slice(0, -below.length), to }
    : undefined;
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
