// The step behind `mv`, `cp` and a plain `carry`. It knows the agents only by their interface.
import { agents as allAgents, selectAgents } from '../../../agents/index.ts';
import type { Session } from '../../../agents/contract/sessions.ts';
import { type Shift, shiftOf } from '../../../paths/shift.ts';
import { isWindowsPath } from '../../../paths/windows.ts';
import { addDeferred } from '../../../sessions/deferred.ts';
import { allSessions } from '../../../sessions/find.ts';
import { heirOf, likelyOrigins, strandedSessions } from '../../../sessions/stranded.ts';
import { readRegistry, type Registry } from '../../../store/registry.ts';
import { suggest } from '../../../store/suggest.ts';
import { Refusal } from '../../../system/refusal.ts';
import { plural } from '../../../system/text.ts';
import { append } from '../../../writes/append.ts';
import { changeBinding } from '../../../writes/binding.ts';
import { copy } from '../../../writes/copy.ts';
import { Draft } from '../../../writes/draft.ts';
import { makeFolder, removeEmptyFolder } from '../../../writes/folder.ts';
import { jsonEdits } from '../../../writes/json-edits.ts';
import { move } from '../../../writes/move.ts';
import { rehead } from '../../../writes/rehead.ts';
import { replace } from '../../../writes/replace.ts';
import { addWorktree } from '../../../writes/worktree.ts';
import { readJournals } from '../../journal.ts';
import { type CarryRequest, type CarryStep, isTransfer, type Plan, typedOrigin } from '../../step.ts';
import { finishPlan } from './finish.ts';
import { refuseLaterSessions, refuseLiveSessions, sessionsAround } from './in-the-way.ts';
import { carryMarks, publish, repositoriesIn } from '../../git/marks.ts';
import { cameWithHome, refuseWritesToOldHome } from '../../detect/new-home.ts';
import { ownership } from './ownership.ts';
import { carryPointers } from '../../git/pointers.ts';
import { carryRecords, registryUpdate } from './records.ts';
import { removedWorktrees } from '../../detect/removed.ts';
import { noteResidue, overviewOf } from './report.ts';
import { foldersToScan, takeableSessions } from './sessions.ts';
import { settingsFolders, settingsOrder } from './settings.ts';
import { type Situation, situationOf } from '../../detect/situation.ts';
import { refuseLinkedGitFolders, refuseWritesOutOfCopies } from '../../git/symlinks.ts';
import { planTransfer, refuseMissingTransfer } from './transfer.ts';
import { readTree } from './tree.ts';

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

function noteLikelyOrigins({ root, cwd }: CarryRequest, { repository }: Situation, draft: Draft): void {
  const folder = repository?.path ?? cwd;
  for (const { path, sessions } of likelyOrigins(
    strandedSessions(allSessions(root)).filter(({ path }) => (heirOf(root, path) ?? folder) === folder),
    folder,
  )) {
    const command = suggest(root, 'carry', '--from', path, '--apply', '-C', folder);
    draft.note(
      `${path} is gone, and had ${plural(sessions.length, 'session')}. If that was this project:\n  ${command}`,
    );
  }
}

function hasSessionsLeftOut({ root, agents: named }: CarryRequest, shifts: Shift[]): boolean {
  const leftOut = allAgents.filter(({ name, sessions }) => sessions.carry && named && !named.includes(name));
  const sessions = leftOut.flatMap((agent) =>
    agent.sessions.list(
      root,
      shifts.map(({ from }) => from),
    ),
  );
  return sessions.some(({ cwd }) => cwd !== undefined && shiftOf(shifts, cwd));
}

function plan(request: CarryRequest): Plan {
  const { root, kind } = request;
  const [automatic, from] = [kind === 'automatic', typedOrigin(request)];
  const agents = selectAgents(request.agents).filter((agent) => agent.sessions.carry);
  const registry = readRegistry(root);
  addDeferred(registry, root);
  const situation = situationOf(request, registry);
  const draft = new Draft();
  // A container's mount can look moved, so only a user starts that carry.
  if (automatic && situation.shifts.length > 0) return finishPlan(request, [], draft, []);
  if (isTransfer(request) && !situation.pending)
    return { ...finishPlan(request, [], draft, []), title: `${request.cwd} is in place already` };

  const tree = readTree(situation.shifts, situation.pending);
  const within = foldersToScan(request, situation, tree, registry);
  // A store files a Windows path in whatever letter case it was typed, so its name narrows nothing.
  const narrowed = within.some(isWindowsPath) ? undefined : within;
  const sessions = within.length > 0 ? agents.flatMap((agent) => agent.sessions.list(root, narrowed)) : [];
  const found = [...situation.shifts, ...findRemoved(request, situation, registry, sessions, draft)];
  const withHome = tree.pending ? [] : found.filter((shift) => cameWithHome(root, shift));
  const shifts = found.map((shift): Shift => (withHome.includes(shift) ? { ...shift, mode: 'move' } : shift));
  // The tree as the root and the agents' stores see it.
  const stored = {
    ...tree,
    shifts: shifts.filter((shift) => !shift.removed && tree.shifts.some(({ from }) => from === shift.from)),
  };
  if (automatic && shifts.length === 0) return finishPlan(request, [], draft, []);

  for (const shift of tree.pending ? tree.shifts : []) planTransfer(shift, draft);
  refuseLinkedGitFolders(tree, draft);
  carryPointers(root, tree, draft);

  const repositories = repositoriesIn(tree);
  const { owns, entries } = ownership(stored, repositories, registry, shifts, withHome);
  const takeable =
    shifts.length > 0 ? takeableSessions(sessions, draft, { request, registry, shifts, owns }) : [];
  const folders = [
    ...shifts.map(({ from }) => from),
    ...tree.gitFolders,
    ...entries.map(({ entry }) => entry.path),
  ];
  const settingsIn = settingsFolders(
    tree,
    takeable.map(({ cwd }) => cwd),
  );
  const settings = settingsOrder(root, tree, settingsIn, withHome);
  const firstOfAgents = draft.writes.length;
  const carried = agents.flatMap((agent) => {
    const own = takeable.filter((session) => session.agent === agent.name);
    const order = { root, shifts, folders, draft, ...settings, sessions: own };
    agent.servers?.carry?.plan(order);
    return agent.sessions.carry?.plan(order) ?? [];
  });
  const inside =
    tree.pending &&
    draft.writes
      .slice(firstOfAgents)
      .flatMap(({ paths }) => paths)
      .find((path) => shiftOf(shifts, path));
  if (withHome.length > 0) refuseWritesToOldHome(root, draft.writes.slice(firstOfAgents));
  if (inside) throw new Refusal(`Cannot ${kind} ${from}: an agent's store lies in it, with ${inside}.`);

  // The mark and the registry are the evidence of a move, and the agents that were left out still need it.
  const isWhole = !hasSessionsLeftOut(request, shifts);
  if (isWhole) carryMarks(tree, draft, repositories, draft.writes.length > 0);
  if (shifts.length > 0 && (draft.writes.length > 0 || (isWhole && entries.some(({ moves }) => moves)))) {
    carryRecords(root, draft, { shifts, entries: isWhole ? entries : [], carried });
  }
  const isFruitless = from === undefined ? shifts.length === 0 : draft.writes.length === 0;
  if (isFruitless && kind === 'repair') noteLikelyOrigins(request, situation, draft);
  refuseWritesOutOfCopies(tree, draft);
  const finished = finishPlan(request, shifts, draft, carried);
  refuseLiveSessions(root, finished, 'apply', sessions);
  // `status` plans only to count the changes, and a hook shows no notes.
  const isReported = kind === 'implicit' ? request.apply : !automatic;
  if (isReported && tree.shifts.length > 0) noteResidue(root, stored, settingsIn, draft);
  return request.apply ? finished : { ...finished, overview: overviewOf(tree, repositories, carried) };
}

export const project: CarryStep = {
  name: 'project',
  plan,
  kinds: [
    makeFolder,
    removeEmptyFolder,
    move,
    copy,
    append,
    replace,
    rehead,
    jsonEdits,
    addWorktree,
    publish,
    registryUpdate,
    changeBinding,
    ...allAgents.flatMap(({ sessions, servers }) =>
      [sessions, servers].flatMap((part) => part?.carry?.kinds ?? []),
    ),
  ],
  check(planned, attempt) {
    const { root, action, startedMs } = attempt;
    const sessions = sessionsAround(root, planned);
    refuseLiveSessions(root, planned, action, sessions);
    if (action === 'undo') refuseLaterSessions(root, planned, sessions, startedMs);
    else refuseMissingTransfer(planned, attempt);
  },
};
