import { relative } from 'node:path';
import type { Session } from '../../agents/contract/sessions.ts';
import { checkoutAt } from '../../checkout/checkout.ts';
import { gitText, placeAt } from '../../checkout/git.ts';
import { listWorktrees } from '../../checkout/pointers.ts';
import { branchOf, listCheckouts, type Repository } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import { type Shift, shifted, shiftOf } from '../../paths/shift.ts';
import { findEntry } from '../../sessions/entries.ts';
import { ownersByTranscript, resolvedOrNothing } from '../../sessions/find.ts';
import type { Registry } from '../../store/registry.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { exists } from '../../system/files.ts';
import { isSameFolder } from '../../system/folder-identity.ts';
import type { Draft } from '../../writes/draft.ts';
import { clientWorktreeOf, isRemainsOfWorktree } from '../remains.ts';
import { otherWorkIn } from './newcomer.ts';

interface Evidence {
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
  const clientMade = sessions.flatMap(({ cwd = '' }) => clientWorktreeOf(cwd) ?? []).filter(isOurs);
  return [...remembered, ...bound, ...clientMade];
}

/** A folder that some commit has is no worktree: it is only missing from this branch. */
function wasTracked(root: Root, top: string, path: string): boolean {
  const args = ['--literal-pathspecs', 'log', '-1', '--all', '--format=%h', '--', relative(top, path)];
  return gitText(placeAt(root, top), args) !== '';
}

/** Where `git worktree move` has put a worktree. It keeps git's entry, which a new one of that name does not have. */
function movedTo({ repository, registry }: Evidence, old: string): string | undefined {
  const seen = registry.projects.flatMap(({ worktrees = [] }) =>
    worktrees.filter(({ checkout }) => resolvedOrNothing(checkout) === old),
  );
  return listWorktrees(repository.commonDir).find(({ name, gitDir }) =>
    seen.some((entry) => entry.name === name && isSameFolder(entry, gitDir)),
  )?.path;
}

/** No hook saw this worktree, so only its user can say whether the one that now has its branch is the same. */
function notePossibleMove(
  { root, repository, sessions, registry }: Evidence,
  from: string,
  draft: Draft,
): void {
  const rows = findEntry(registry, repository)?.worktrees ?? [];
  if (rows.some(({ checkout }) => resolvedOrNothing(checkout) === from)) return;
  const heir = listCheckouts(repository).find(
    (checkout) =>
      checkout.kind === 'linked' &&
      sessions.some(({ cwd = '', branch = '' }) => contains(from, cwd) && branch === branchOf(checkout)),
  );
  if (!heir) return;
  const command = suggest(root, 'carry', '--from', from, '--apply', '-C', heir.path);
  draft.note(
    `If ${from} was moved to ${heir.path}, which has its branch, run this instead (after \`undo\`, if need be):\n  ${command}`,
  );
}

/** The worktrees that have sessions at a path that git no longer lists, and that is gone or only holds leftovers. */
export function removedWorktrees(evidence: Evidence, draft: Draft): Shift[] {
  const { root, repository, registry, shifts, sessions } = evidence;
  const now = (path: string): string => shifted(shifts, path);
  const isOurs = (path: string): boolean => contains(repository.path, now(path));
  const listed = listWorktrees(repository.commonDir).map(({ path }) => now(path));
  const cwds = [...new Set(sessions.flatMap(({ cwd }) => cwd ?? []))];
  const lost = cwds.filter((cwd) => !exists(now(cwd)));
  for (const path of listed.filter(
    (worktree) => !exists(worktree) && lost.some((cwd) => contains(worktree, now(cwd))),
  )) {
    draft.note(
      `Left alone: the sessions of ${path}. git still lists that worktree, so it may only be out of reach.`,
    );
  }
  const unlisted = cwds.filter((cwd) => !listed.some((worktree) => contains(worktree, now(cwd))));
  const to = homeOf(repository);
  const isTracked = (path: string): boolean =>
    isOurs(path) && to === repository.path && wasTracked(root, to, now(path));
  const isRemains = (path: string): boolean =>
    ![repository.path, ...listed].some((checkout) => contains(now(path), checkout)) &&
    isRemainsOfWorktree(now(path), registry, sessions) &&
    !isTracked(path);
  const [own, ownerOf] = [findEntry(registry, repository), ownersByTranscript(registry)];
  const hasRegistered = (cwd: string): boolean =>
    own !== undefined &&
    sessions.some((session) => session.cwd === cwd && ownerOf(session.transcript) === own);
  const ranIn = (path: string, cwd: string): boolean =>
    contains(path, cwd) &&
    (otherWorkIn(now(path), now(cwd), registry, sessions) === undefined || hasRegistered(cwd));
  const gone = [...new Set(knownWorktrees(evidence, isOurs))].filter(
    (path) => unlisted.some((cwd) => ranIn(path, cwd)) && (!exists(now(path)) || isRemains(path)),
  );
  for (const cwd of evidence.guess && to === repository.path ? unlisted.filter(isOurs) : []) {
    if (lost.includes(cwd) && !gone.some((path) => contains(path, cwd)) && !isTracked(cwd)) gone.push(cwd);
  }
  return gone.flatMap((from): Shift[] => {
    const mode = shiftOf(shifts, from)?.mode ?? 'move';
    const moved = mode === 'move' ? movedTo(evidence, from) : undefined;
    if (moved !== undefined) return exists(now(moved)) ? [{ from, to: now(moved), mode, trusted: true }] : [];
    if (evidence.guess) notePossibleMove(evidence, from, draft);
    return [{ from, to, mode, removed: true, trusted: false }];
  });
}
