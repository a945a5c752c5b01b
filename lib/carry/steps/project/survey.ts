// What a carry of a project is about, before anything is planned.
import type { Agent } from '../../../agents/contract/agent.ts';
import type { Session } from '../../../agents/contract/sessions.ts';
import { selectAgents } from '../../../agents/index.ts';
import { findCheckout } from '../../../checkout/checkout.ts';
import { listWorktrees } from '../../../checkout/pointers.ts';
import { type Shift, shiftOf } from '../../../paths/shift.ts';
import { isWindowsPath } from '../../../paths/windows.ts';
import { allSessions, foldersOf } from '../../../sessions/find.ts';
import { strandedSessions } from '../../../sessions/stranded.ts';
import type { Registry } from '../../../store/registry.ts';
import type { Root } from '../../../store/root.ts';
import type { Draft } from '../../../writes/draft.ts';
import { cameWithHome } from '../../detect/new-home.ts';
import { removedWorktrees } from '../../detect/removed.ts';
import type { Situation } from '../../detect/situation.ts';
import { repositoriesIn, type TreeRepository } from '../../git/marks.ts';
import { readJournals } from '../../journal.ts';
import { type CarryRequest, typedOrigin } from '../../step.ts';
import { readTree, type Tree } from './tree.ts';

export interface Survey {
  request: CarryRequest;
  registry: Registry;
  draft: Draft;
  agents: Agent[];
  /** The folders that are moved or copied, as git sees them. */
  tree: Tree;
  repositories: TreeRepository[];
  /** What the agents' stores follow: the tree's shifts, and removed worktrees. A copy of the whole home moves them. */
  shifts: Shift[];
  isNewHome: boolean;
  /** Those that may be concerned, whoever's they are. */
  sessions: Session[];
}

/** Worktrees that are gone, and that only their own sessions tie to a project. It takes a scan of the whole root. */
const lostWorktrees = (root: Root): string[] =>
  strandedSessions(allSessions(root)).flatMap(({ sessions }) =>
    sessions.flatMap(({ worktree }) => worktree?.path ?? []),
  );

/** The folders whose sessions may be concerned: the shifted ones, and worktrees outside them, there or gone. */
function foldersToScan(
  request: CarryRequest,
  { shifts, repository }: Situation,
  tree: Tree,
  registry: Registry,
): string[] {
  const commonDirs = new Set(
    tree.gitFolders.flatMap((folder) => findCheckout(tree.present(folder))?.commonDir ?? []),
  );
  const remembered = registry.projects.flatMap(({ path, checkouts }) =>
    shiftOf(shifts, path) ? checkouts : [],
  );
  return [
    ...shifts.flatMap(({ from, to }) => [from, to]),
    ...[...commonDirs].flatMap((commonDir) => listWorktrees(commonDir).map(({ path }) => path)),
    ...remembered.flatMap(({ kind, path }) => (kind === 'external' ? [path] : [])),
    ...(repository ? foldersOf(repository, registry) : []),
    ...(repository && request.kind === 'repair' ? lostWorktrees(request.root) : []),
  ];
}

function findRemoved(
  request: CarryRequest,
  { repository, shifts }: Situation,
  registry: Registry,
  sessions: Session[],
  draft: Draft,
): Shift[] {
  if (!repository || typedOrigin(request) !== undefined) return [];
  const removed = removedWorktrees(
    { root: request.root, repository, shifts, registry, sessions, guess: request.kind === 'repair' },
    draft,
  );
  if (request.kind !== 'automatic' || removed.length === 0) return removed;
  // No hook does again what a user has undone.
  const undone = readJournals(request.root, () => {}).flatMap((journal) =>
    journal.state === 'undone' ? (journal.shifts ?? []) : [],
  );
  return removed.filter(
    (own) =>
      !undone.some(({ from, to, removed: wasRemoved }) => from === own.from && (wasRemoved || to === own.to)),
  );
}

export function surveyProject(
  request: CarryRequest,
  situation: Situation,
  registry: Registry,
  draft: Draft,
): Survey {
  const { root } = request;
  const agents = selectAgents(request.agents).filter((agent) => agent.sessions.carry);
  const tree = readTree(situation.shifts, situation.pending);
  const within = foldersToScan(request, situation, tree, registry);
  // A store files a Windows path in whatever letter case it was typed, so its name narrows nothing.
  const narrowed = within.some(isWindowsPath) ? undefined : within;
  const sessions = within.length > 0 ? agents.flatMap((agent) => agent.sessions.list(root, narrowed)) : [];
  const found = [...situation.shifts, ...findRemoved(request, situation, registry, sessions, draft)];
  const shifts = found.map((shift): Shift =>
    !tree.pending && cameWithHome(root, shift) ? { ...shift, mode: 'move' } : shift,
  );
  const isNewHome = shifts.some((shift, index) => shift !== found[index]);
  return {
    request,
    registry,
    draft,
    agents,
    tree,
    repositories: repositoriesIn(tree),
    shifts,
    isNewHome,
    sessions,
  };
}
