// A symlink is copied as it is written, so in the new place it can lead to the original, or to nothing.
import { readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { findCheckout } from '../../checkout/checkout.ts';
import { contains } from '../../paths/containment.ts';
import { shifted, shiftOf } from '../../paths/shift.ts';
import { realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { entryAt } from '../../system/tree.ts';
import type { Draft } from '../../writes/draft.ts';
import type { Tree } from '../steps/project/tree.ts';

const MOST_LINKS = 40;

/** What git changes with every commit. `hooks` and `objects` are often shared on purpose. */
const GIT_STATE = [
  'HEAD',
  'config',
  'index',
  'logs',
  'modules',
  'packed-refs',
  'refs',
  'reftable',
  'worktrees',
];

/** The real path that `path` will have once the draft's moves and copies are made. */
function realPathAfter(draft: Draft, path: string, links = 0): string {
  if (path === '/' || links > MOST_LINKS) return path;
  const entry = join(realPathAfter(draft, dirname(path), links), path.slice(path.lastIndexOf('/')));
  const source = draft.sourceOf(entry);
  // The top of a copy is always the thing itself.
  if (!entryAt(source)?.isSymbolicLink() || draft.copies.has(entry)) return entry;
  const target = draft.links.get(entry) ?? readlinkSync(source);
  return realPathAfter(
    draft,
    isAbsolute(target) ? resolve(target) : resolve(dirname(entry), target),
    links + 1,
  );
}

/** Refuses to copy a repository whose copy would commit into it, and to move one away from its git folder. */
export function refuseLinkedGitFolders(tree: Tree, draft: Draft): void {
  for (const folder of tree.gitFolders) {
    const shift = shiftOf(tree.shifts, folder);
    const { gitDir = '' } = findCheckout(tree.present(folder)) ?? {};
    const inner = GIT_STATE.map((name) => join(tree.former(gitDir), name)).filter((path) =>
      shiftOf(tree.shifts, path),
    );
    for (const old of [join(folder, '.git'), ...inner]) {
      const link = tree.present(old);
      if (!shift || !entryAt(link)?.isSymbolicLink()) continue;
      const target = realPathAfter(draft, shifted(tree.shifts, old));
      if (shift.mode !== 'copy') {
        if (!tree.pending || target === shifted(tree.shifts, realPath(link))) continue;
        throw new Refusal(
          `Cannot move ${shift.from}: ${link} is a symlink, and would then lead to ${target}. Replace it with the folder itself.`,
        );
      }
      if (contains(shift.to, target)) continue;
      throw new Refusal(
        `Cannot ${tree.pending ? 'copy' : 'carry the copy of'} ${shift.from}: ${link} is a symlink to ${realPath(link)}, which the copy would share ` +
          'with its original. Replace the link with a copy of what it leads to, or use `git clone`.',
      );
    }
  }
}

/** Refuses a plan in which a write to a copy would leave that copy through a symlink. */
export function refuseWritesOutOfCopies(tree: Tree, draft: Draft): void {
  const copies = new Set([
    ...draft.copies,
    ...tree.shifts.filter(({ mode }) => mode !== 'move').map(({ to }) => to),
  ]);
  const copyAround = (path: string): string | undefined =>
    copies.has(path) ? path : path === '/' ? undefined : copyAround(dirname(path));
  for (const path of copies.size > 0 ? new Set(draft.writes.flatMap(({ paths }) => paths)) : []) {
    const top = copyAround(dirname(path));
    // A link that gets a new target is replaced, not written through.
    const written = draft.links.has(path) ? dirname(path) : path;
    if (top === undefined || contains(realPathAfter(draft, top), realPathAfter(draft, written))) continue;
    throw new Refusal(
      `Cannot write ${path}: a symlink leads it out of the copy, to ${realPathAfter(draft, path)}, which the original uses. Nothing was changed.`,
    );
  }
}
