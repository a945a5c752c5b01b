// Which projects and sessions a carry is about. A path alone does not say: projects come and go at one path.
import type { StoredSession } from '../../../agents/contract/relocation.ts';
import type { Session } from '../../../agents/contract/sessions.ts';
import { findProject } from '../../../checkout/project.ts';
import { contains } from '../../../paths/containment.ts';
import { type Shift, shifted, shiftOf } from '../../../paths/shift.ts';
import { findEntry } from '../../../sessions/entries.ts';
import { ownersByTranscript } from '../../../sessions/find.ts';
import type { RegisteredProject } from '../../../store/registry.ts';
import { isFolder } from '../../../system/files.ts';
import { isSameFolder } from '../../../system/folder-identity.ts';
import { hasNewcomer, inPlaceByMs, otherWorkIn, predecessorAt, startedMs } from '../../detect/newcomer.ts';
import type { MemoryCarry } from '../../memory/carry.ts';
import { typedOrigin } from '../../step.ts';
import type { Survey } from './survey.ts';

export interface Ownership {
  /** The projects whose records change. One that `moves` is in the tree; another only has a checkout there. */
  entries: { entry: RegisteredProject; moves: boolean }[];
  /** Why a session in a shifted folder is another project's. */
  whyNotOurs(session: StoredSession): string | undefined;
  /** Whether a folder lies where a removed worktree was, and has been taken for other work since. */
  isOtherWork(folder: string): boolean;
  /** Who had an old or a new path when, with the sessions of one agent. */
  successions(sessions: Session[]): Pick<MemoryCarry, 'newcomerAt' | 'predecessorAt'>;
}

function isInTree({ tree, repositories, registry }: Survey, entry: RegisteredProject): boolean {
  const shift = shiftOf(tree.shifts, entry.path);
  if (!shift) return false;
  const mark = repositories.find(({ oldPath }) => oldPath === entry.path)?.mark;
  const isCopy = shift.mode !== 'move';
  const folder = isCopy ? entry.path : tree.present(entry.path);
  const isIt = (other: RegisteredProject): boolean =>
    (mark !== undefined && other.id === mark.id) || (shift.mode !== 'unsure' && isSameFolder(other, folder));
  if (isIt(entry)) return true;
  if (tree.pending || registry.projects.some((other) => other.path === entry.path && isIt(other)))
    return false;
  // Nothing is known to be it, as on another machine. The old path decides, unless a newcomer lives there.
  return isCopy || !isSameFolder(entry, entry.path);
}

/** The projects that have a checkout among the shifted folders, or had one of them as a subfolder. */
function projectsAround({ tree, registry, shifts }: Survey): RegisteredProject[] {
  const tops = [
    ...shifts.map(({ from, to }) => (tree.pending ? from : to)),
    ...tree.gitFolders.map((folder) => tree.present(folder)),
  ];
  return [
    ...tops.flatMap((folder) => findEntry(registry, findProject(folder)) ?? []),
    ...registry.projects.filter(({ path }) =>
      tree.shifts.some(({ from }) => from !== path && contains(path, from)),
    ),
  ];
}

/** A time by which a folder had left its old path, if another has come there since. */
function leftByMs({ tree }: Survey, inside: Set<RegisteredProject>, path: string): number | undefined {
  const shift = tree.pending ? undefined : shiftOf(tree.shifts, path);
  if (!shift || !hasNewcomer(shift.from, shift.to)) return undefined;
  if (shift.mode === 'move') return inPlaceByMs(shift.from, shift.to);
  // After a move to another disk, only the registry shows that what is at the old path is not the original.
  const isReplaced = [...inside].some(
    (entry) => entry.path === shift.from && !isSameFolder(entry, shift.from),
  );
  return shift.mode === 'unsure' && isReplaced ? inPlaceByMs(shift.from) : undefined;
}

export function ownership(survey: Survey): Ownership {
  const { request, tree, registry, shifts, sessions } = survey;
  const inside = new Set(registry.projects.filter((entry) => isInTree(survey, entry)));
  const around = new Set(projectsAround(survey));
  const ownerOf = ownersByTranscript(registry);
  // A project that was nested in a removed worktree, or only looks like one, has no home in this one.
  const owns = (entry: RegisteredProject, shift: Shift): boolean =>
    around.has(entry) ||
    (inside.has(entry) && (!shift.removed || contains(shifted(tree.shifts, entry.path), shift.to)));

  function otherWorkAt(folder: string): string | undefined {
    const shift = typedOrigin(request) === undefined ? shiftOf(shifts, folder) : undefined;
    return shift?.removed ? otherWorkIn(shift.from, folder, registry, sessions) : undefined;
  }

  function whyNotOurs(session: StoredSession): string | undefined {
    const [shift, owner] = [shiftOf(shifts, session.cwd), ownerOf(session.transcript)];
    if (!shift) return undefined;
    if (owner && !owns(owner, shift)) return `it is registered to another project, at ${owner.path}`;
    const other = owner ? undefined : otherWorkAt(session.cwd);
    if (other !== undefined) return `${other} is now another project`;
    const isKnown =
      owner && inside.has(owner) && contains(shift.from, owner.path) && !isSameFolder(owner, owner.path);
    const leftMs = isKnown ? undefined : leftByMs(survey, inside, session.cwd);
    return leftMs !== undefined && startedMs(session) > leftMs
      ? `it began after another project had come to ${shift.from}`
      : undefined;
  }

  const under = (all: Session[], path: string): StoredSession[] =>
    all.flatMap(({ cwd, ...session }) =>
      cwd !== undefined && contains(path, cwd) ? [{ ...session, cwd }] : [],
    );
  const split = (all: StoredSession[], isFormer: (session: StoredSession) => boolean) => ({
    former: all.filter(isFormer),
    later: all.filter((session) => !isFormer(session)),
  });
  return {
    entries: [...new Set([...inside, ...around])].map((entry) => ({
      entry,
      moves:
        inside.has(entry) &&
        shiftOf(
          shifts.filter(({ removed }) => !removed),
          entry.path,
        )?.mode === 'move',
    })),
    whyNotOurs,
    isOtherWork: (folder) => otherWorkAt(folder) !== undefined,
    successions: (all) => ({
      newcomerAt(path) {
        const leftMs = leftByMs(survey, inside, path);
        if (leftMs === undefined) return undefined;
        return { leftMs, ...split(under(all, path), (session) => whyNotOurs(session) === undefined) };
      },
      predecessorAt(path) {
        const isNew = tree.shifts.some(({ to }) => contains(to, path));
        const found =
          isNew &&
          predecessorAt(
            registry,
            path,
            tree.shifts.map(({ from }) => from),
          );
        // The project that is carried may have had this path before.
        if (!found || (tree.pending && shifted(tree.shifts, found.path) === path)) return undefined;
        const leftMs = inPlaceByMs(...[found.path, path].filter(isFolder));
        const isFormer = (session: StoredSession): boolean => {
          const owner = ownerOf(session.transcript);
          return owner ? owner === found.entry : startedMs(session) <= leftMs;
        };
        return { path: found.path, leftMs, ...split(under(all, path), isFormer) };
      },
    }),
  };
}
