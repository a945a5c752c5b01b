// Works out where a folder was before a plain `mv` or `cp -r`.
import { dirname, join, relative, resolve } from 'node:path';
import { type Checkout, findOutermostCheckout, impersonatedBy } from '../checkout/checkout.ts';
import { listWorktrees, readBackPointer, readGitPointer } from '../checkout/pointers.ts';
import { projectStanding } from '../checkout/project-mark.ts';
import { type Repository, repositoryOf } from '../checkout/project.ts';
import { contains, repath } from '../paths/containment.ts';
import { type Shift, shifted } from '../paths/shift.ts';
import type { Registry } from '../store/registry.ts';
import { exists } from '../system/files.ts';
import { folderIdentity } from '../system/folder-identity.ts';

const ancestry = (path: string): string[] =>
  path === dirname(path) ? [] : [path, ...ancestry(dirname(path))];

const MODES = { moved: 'move', copy: 'copy', unsure: 'unsure' } as const;

function byMark(registry: Registry, repository: Repository): Shift | 'live' | undefined {
  const standing = projectStanding(repository);
  if (standing.kind === 'unmarked') return undefined;
  if (standing.kind === 'live') return 'live';
  const { id, path: from } = standing.mark;
  // A mark can come with a download, so it alone grants no trust.
  const trusted = registry.projects.some((entry) => entry.id === id && entry.path === from);
  return { from, to: repository.path, mode: MODES[standing.kind], trusted };
}

/** Whether the folder that a listed worktree has become still points into the repository at its old path. */
function followed(
  { commonDir }: Repository,
  { from, to }: Pick<Shift, 'from' | 'to'>,
  name: string,
  folder: string,
): boolean {
  return readGitPointer(folder) === join(repath(commonDir, to, from), 'worktrees', name);
}

/** With no mark, a worktree nested in the repository still names the old path. */
function byPointers(repository: Repository): Shift | undefined {
  const to = repository.path;
  for (const { name, path } of listWorktrees(repository.commonDir)) {
    const from = ancestry(dirname(path)).find(
      (old) => old !== to && followed(repository, { from: old, to }, name, repath(path, old, to)),
    );
    if (from !== undefined)
      return {
        from,
        to,
        mode: exists(repath(repository.commonDir, to, from)) ? 'copy' : 'unsure',
        trusted: false,
      };
  }
  return undefined;
}

/** Folders with no id of their own are known to the registry by their inode. */
function byInode(registry: Registry, to: string): Shift[] {
  const { inode, born } = folderIdentity(to);
  return registry.projects
    .filter(
      (entry) => entry.id === undefined && entry.path !== to && entry.inode === inode && entry.born === born,
    )
    .map(({ path: from }) => ({ from, to, mode: 'move', trusted: true }));
}

/** Worktrees beside the repository came along, if it was their parent that was moved or copied. */
function companions(repository: Repository, shift: Shift): Shift[] {
  return listWorktrees(repository.commonDir).flatMap(({ name, path: from }) => {
    const to = resolve(shift.to, relative(shift.from, from));
    const isBeside = !contains(shift.from, from) && !contains(shift.to, from) && to !== from;
    return isBeside && followed(repository, shift, name, to) ? [{ ...shift, from, to }] : [];
  });
}

function ofRepository(registry: Registry, repository: Repository): Shift[] {
  const marked = byMark(registry, repository);
  if (marked === 'live') return [];
  const known = byInode(registry, repository.path).filter(({ from }) => from !== marked?.from);
  const main = marked ?? (known.length === 0 ? byPointers(repository) : undefined);
  return [...(main ? [main] : []), ...known].flatMap((shift) => [shift, ...companions(repository, shift)]);
}

function ofWorktree(registry: Registry, checkout: Checkout): Origin {
  const repository = repositoryOf(checkout);
  const from = readBackPointer(checkout.gitDir);
  const isCopy = impersonatedBy(checkout) !== undefined;
  if (from === undefined || from === checkout.path)
    return { repository, shifts: ofRepository(registry, repository) };
  // git takes a worktree nested in a copy for the original's. The folder around it knows better.
  const outer = isCopy ? findOrigin(registry, dirname(checkout.path)) : undefined;
  if (outer && shifted(outer.shifts, from) === checkout.path) return outer;
  const own: Shift = { from, to: checkout.path, mode: isCopy ? 'copy' : 'move', trusted: false };
  const shifts = ofRepository(registry, repository);
  return { repository, shifts: shifted(shifts, from) === checkout.path ? shifts : [own, ...shifts] };
}

export interface Origin {
  /** The repository that the folder is in, if any. */
  repository?: Repository | undefined;
  /** Empty if nothing is known to have happened to it. */
  shifts: Shift[];
}

export function findOrigin(registry: Registry, folder: string): Origin {
  const checkout = findOutermostCheckout(folder);
  if (!checkout)
    return { shifts: ancestry(folder).flatMap((path) => (exists(path) ? byInode(registry, path) : [])) };
  if (checkout.kind === 'linked') return ofWorktree(registry, checkout);
  const repository = repositoryOf(checkout);
  return { repository, shifts: ofRepository(registry, repository) };
}

export function describeShift({ from, to, mode, removed }: Shift): string {
  if (removed) return `The worktree ${from} was removed`;
  return `${to} was ${{ move: 'moved', copy: 'copied', unsure: 'moved or copied' }[mode]} from ${from}`;
}
