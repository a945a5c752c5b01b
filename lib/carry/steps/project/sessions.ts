// Chooses the sessions that a carry takes, and has each agent's store follow.
import type { Agent } from '../../../agents/contract/agent.ts';
import type { FromStore, Placed, Relocation, StoredSession } from '../../../agents/contract/relocation.ts';
import type { CarryOrder, Session } from '../../../agents/contract/sessions.ts';
import { listWorktrees } from '../../../checkout/pointers.ts';
import { findProject } from '../../../checkout/project.ts';
import { contains } from '../../../paths/containment.ts';
import { shifted, shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import { runningAs, runningSessions } from '../../../sessions/live.ts';
import { plural } from '../../../system/text.ts';
import type { Draft } from '../../../writes/draft.ts';
import { carryMemory } from '../../memory/carry.ts';
import { noteLeftInPlace, placeSessions } from '../../place.ts';
import { carryPrompts } from '../../prompts.ts';
import { tidyAfterMoves } from '../../tidy.ts';
import type { Ownership } from './ownership.ts';
import type { Survey } from './survey.ts';

/** Files that name no folder are met by every project's carry, so those with one cause share a line. */
function noteFolderless(sessions: Session[], draft: Draft): void {
  const folderless = sessions.filter(({ cwd }) => cwd === undefined);
  for (const cause of new Set(folderless.map(({ unreadable }) => unreadable))) {
    const [first, ...others] = folderless.filter(({ unreadable }) => unreadable === cause);
    const more = others.length > 0 ? ` So it is with ${plural(others.length, 'more file')}.` : '';
    draft.note(`Left in place: ${first?.transcript}, because ${cause}.${more}`);
  }
}

export function takeableSessions(
  { request, sessions, shifts, draft }: Survey,
  owners: Ownership,
): StoredSession[] {
  if (shifts.length === 0) return [];
  // A user is refused over a live session. A hook leaves it for another time.
  const running = request.kind === 'automatic' ? runningSessions(request.root, sessions) : [];
  noteFolderless(sessions, draft);
  return sessions.flatMap((session) => {
    const { cwd, unreadable } = session;
    if (cwd === undefined) return [];
    if (request.kind === 'automatic' && (request.busy.includes(session.id) || runningAs(running, session)))
      return [];
    const isShifted = shiftOf(shifts, cwd) !== undefined;
    const reason = unreadable ?? (isShifted ? owners.whyNotOurs({ ...session, cwd }) : undefined);
    if (reason === undefined) return [{ ...session, cwd }];
    if (isShifted) noteLeftInPlace(draft, session, reason);
    return [];
  });
}

/** Gives the main checkout for a session's new folder. git's pointers may not lead there yet. */
function projectFinder({ tree, repositories }: Survey): (cwd: string) => string {
  const now = (old: string): string => shifted(tree.shifts, old);
  const moves = tree.shifts.filter(({ mode }) => mode === 'move');
  const tops = [
    ...repositories.flatMap(({ oldPath, repository }) => {
      const worktrees = listWorktrees(repository.commonDir).map(({ path }) => tree.former(path));
      const own = worktrees.filter((path) => shiftOf(tree.shifts, path) ?? shiftOf(moves, oldPath));
      return [oldPath, ...own].map((top) => [now(top), now(oldPath)] as const);
    }),
    ...tree.gitFolders.map((top) => [now(top), findProject(tree.present(top)).path] as const),
  ].sort(([a], [b]) => b.length - a.length);
  const found = new Map<string, string>();
  return (cwd) => {
    const project = found.get(cwd) ?? tops.find(([top]) => contains(top, cwd))?.[1] ?? findProject(cwd).path;
    found.set(cwd, project);
    return project;
  };
}

function placementsOf(
  order: CarryOrder,
  agent: Agent,
  relocation: Relocation,
  projectAt: (cwd: string) => string,
): FromStore[] {
  const { root, shifts, sessions } = order;
  // A session that stays with the original must not hear of a copy.
  const moves = shifts.filter(({ mode }) => mode === 'move');
  const staying = relocation.namesMovedFolder ? sessions.filter(({ cwd }) => !shiftOf(shifts, cwd)) : [];
  const running = staying.length > 0 && moves.length > 0 ? runningSessions(root, staying, [agent]) : [];
  return sessions.flatMap((session): FromStore[] => {
    const [shift, cwd] = [shiftOf(shifts, session.cwd), shiftedCwd(shifts, session.cwd)];
    const placement = { session, id: session.id, cwd, project: projectAt(cwd), shifts };
    if (shift) return [{ ...placement, kind: shift.mode === 'move' ? 'move' : 'copy' }];
    if (moves.length === 0) return [];
    // That its project's memory moves is no reason to be refused over a live session.
    const follows = moves.some(({ to, removed }) => !removed && contains(to, placement.project));
    const project = follows && !runningAs(running, session) ? placement.project : undefined;
    const unmoved = { ...placement, kind: 'move', shifts: moves, project } as const;
    return relocation.namesMovedFolder?.(root, unmoved) ? [unmoved] : [];
  });
}

async function carryStore(
  survey: Survey,
  owners: Ownership,
  agent: Agent,
  given: CarryOrder,
  projectAt: (cwd: string) => string,
): Promise<Placed[]> {
  const { carry } = agent.sessions;
  const first = given.draft.writes.length;
  agent.servers?.carry?.plan(given);
  const order = carry?.prepare?.(given) ?? given;
  const relocation = order.shifts.length > 0 ? await carry?.relocation() : undefined;
  if (!relocation) {
    carry?.plan?.(order, []);
    return [];
  }
  const present = survey.sessions.filter((session) => session.agent === agent.name);
  const wanted = placementsOf(order, agent, relocation, projectAt);
  const placed = placeSessions({ ...order, relocation, present, ids: new Map() }, wanted);
  const keyOf = ({ id, cwd }: { id?: string; cwd?: string | undefined }): string =>
    `${id} ${shiftOf(order.shifts, cwd ?? '')?.to}`;
  const left = new Set(present.map(keyOf));
  for (const session of order.sessions) left.delete(keyOf(session));
  const stays = (place: { id?: string; cwd: string }): boolean =>
    left.has(keyOf(place)) || owners.isOtherWork(place.cwd);
  const paths = [...order.folders, ...wanted.map(({ session }) => session.cwd)];
  const emptied = relocation.memory
    ? carryMemory({ ...order, paths, stays, ...owners.successions(present) }, relocation.memory)
    : [];
  if (relocation.prompts) carryPrompts(order, relocation.prompts, stays);
  carry?.plan?.(order, placed);
  tidyAfterMoves(order.draft, first, emptied);
  return placed;
}

/** Sessions, memory, prompts and settings, for each agent. */
export async function carryStores(survey: Survey, owners: Ownership, order: CarryOrder): Promise<Placed[]> {
  const [placed, projectAt] = [[] as Placed[], projectFinder(survey)];
  for (const agent of survey.agents) {
    const sessions = order.sessions.filter((session) => session.agent === agent.name);
    placed.push(...(await carryStore(survey, owners, agent, { ...order, sessions }, projectAt)));
  }
  return placed;
}
