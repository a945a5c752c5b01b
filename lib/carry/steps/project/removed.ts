import { statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Session } from '../../../agents/sessions.ts';
import { checkoutAt } from '../../../checkout/checkout.ts';
import { gitText, placeAt } from '../../../checkout/git.ts';
import { listWorktrees } from '../../../checkout/pointers.ts';
import { branchOf, listCheckouts, type Repository } from '../../../checkout/project.ts';
import { contains } from '../../../paths/containment.ts';
import { type Shift, shifted, shiftOf } from '../../../paths/shift.ts';
import { findEntry } from '../../../sessions/entries.ts';
import { resolvedOrNothing } from '../../../sessions/find.ts';
import type { Registry } from '../../../store/registry.ts';
import type { Root } from '../../../store/root.ts';
import { exists } from '../../../system/files.ts';
import type { Draft } from '../../../writes/draft.ts';

export interface Evidence {
  root: Root;
  repository: Repository;
  /** What has happened to the repository itself. */
  shifts: Shift[];
  registry: Registry;
  sessions: Session[];
  /** A user sees the plan first, so a folder that only looks like a worktree may count as one. */
  guess: boolean;
}

/** A bare layout has no main checkout. The worktree of its default branch stands in. */
function homeOf(repository: Repository): string {
  if (checkoutAt(repository.path)?.kind === 'main') return repository.path;
  const { commonDir } = repository;
  const branch = branchOf({ kind: 'bare', path: commonDir, gitDir: commonDir, commonDir });
  return listCheckouts(repository).find((checkout) => branchOf(checkout) === branch)?.path ?? repository.path;
}

function knownWorktrees(
  { repository, shifts, registry, sessions }: Evidence,
  isOurs: (path: string) => boolean,
): string[] {
  const movedHere = registry.projects.filter(
    ({ path }) => shiftOf(shifts, path) && shifted(shifts, path) === repository.path,
  );
  const remembered = [findEntry(registry, repository) ?? [], movedHere].flat().flatMap((entry) => {
    const paths = entry.checkouts.flatMap((checkout) => resolvedOrNothing(checkout) ?? []);
    // Worktrees outside an original are none of its copy's.
    return (shiftOf(shifts, entry.path)?.mode ?? 'move') === 'move' ? paths : paths.filter(isOurs);
  });
  const bound = sessions.flatMap(({ worktree }) => {
    const staysWithOriginal =
      worktree &&
      !isOurs(worktree.path) &&
      (shiftOf(shifts, worktree.enteredFrom)?.mode ?? 'move') !== 'move';
    return worktree && isOurs(worktree.enteredFrom) && !staysWithOriginal ? [worktree.path] : [];
  });
  const clientMade = sessions
    .flatMap(({ cwd = '' }) => /^.*\/\.claude\/worktrees\/[^/]+/.exec(cwd) ?? [])
    .filter(isOurs);
  return [...remembered, ...bound, ...clientMade];
}

/** A folder that some commit has is no worktree: it is only missing from this branch. */
function wasTracked(root: Root, top: string, path: string): boolean {
  const args = ['--literal-pathspecs', 'log', '-1', '--all', '--format=%h', '--', relative(top, path)];
  return gitText(placeAt(root, top), args) !== '';
}

/**
 * Where `git worktree move` has put a worktree. git keeps no record of that, but its entry keeps the name of the
 * first folder, and was made before a session there ended and repointed after.
 */
function movedTo({ repository, sessions }: Evidence, old: string): string | undefined {
  const ended = sessions.flatMap(({ cwd = '', modifiedMs }) => (contains(old, cwd) ? [modifiedMs] : []));
  const stem = (name: string): string => name.replace(/[^\w.]|\d+$/g, '');
  const written = (gitDir: string, name: string): number =>
    statSync(join(gitDir, name), { throwIfNoEntry: false })?.mtimeMs ?? NaN;
  const [moved, ...others] = listWorktrees(repository.commonDir).filter(
    ({ name, gitDir }) =>
      stem(name) === stem(basename(old)) &&
      ended.some((time) => written(gitDir, 'commondir') <= time && time < written(gitDir, 'gitdir')),
  );
  return others.length === 0 ? moved?.path : undefined;
}

/** The worktrees that have sessions at a path that is gone, and that git no longer lists. */
export function removedWorktrees(evidence: Evidence, draft: Draft): Shift[] {
  const { repository, shifts, sessions } = evidence;
  const now = (path: string): string => shifted(shifts, path);
  const isOurs = (path: string): boolean => contains(repository.path, now(path));
  const listed = listWorktrees(repository.commonDir).map(({ path }) => now(path));
  const lost = [...new Set(sessions.flatMap(({ cwd }) => cwd ?? []))].filter((cwd) => !exists(now(cwd)));
  for (const path of listed.filter(
    (worktree) => !exists(worktree) && lost.some((cwd) => contains(worktree, now(cwd))),
  )) {
    draft.note(
      `Left alone: the sessions of ${path}. git still lists that worktree, so it may only be out of reach.`,
    );
  }
  const unlisted = lost.filter((cwd) => !listed.some((worktree) => contains(worktree, now(cwd))));
  const gone = knownWorktrees(evidence, isOurs).filter(
    (path) => !exists(now(path)) && unlisted.some((cwd) => contains(path, cwd)),
  );
  const to = homeOf(repository);
  for (const cwd of evidence.guess && to === repository.path ? unlisted.filter(isOurs) : []) {
    if (!gone.some((path) => contains(path, cwd)) && !wasTracked(evidence.root, to, now(cwd))) gone.push(cwd);
  }
  return [...new Set(gone)].flatMap((from): Shift[] => {
    const mode = shiftOf(shifts, from)?.mode ?? 'move';
    const moved = mode === 'move' ? movedTo(evidence, from) : undefined;
    if (moved === undefined) return [{ from, to, mode, removed: true, trusted: false }];
    return exists(now(moved)) ? [{ from, to: now(moved), mode, trusted: false }] : [];
  });
}
