// The step behind `mv`, `cp` and a plain `carry`. It knows the agents only by their interface.
import { agents as allAgents } from '../../../agents/index.ts';
import type { Placed } from '../../../agents/contract/relocation.ts';
import { type Shift, shiftOf } from '../../../paths/shift.ts';
import { addDeferred } from '../../../sessions/deferred.ts';
import { allSessions } from '../../../sessions/find.ts';
import { heirOf, likelyOrigins, strandedSessions } from '../../../sessions/stranded.ts';
import { readRegistry } from '../../../store/registry.ts';
import { suggest } from '../../../store/suggest.ts';
import { plural } from '../../../system/text.ts';
import { append } from '../../../writes/append.ts';
import { changeBinding } from '../../../writes/binding.ts';
import { copy } from '../../../writes/copy.ts';
import { Draft } from '../../../writes/draft.ts';
import { makeFolder, removeEmptyFolder } from '../../../writes/folder.ts';
import { jsonEdits } from '../../../writes/json-edits.ts';
import { move } from '../../../writes/move.ts';
import { rehead } from '../../../writes/rehead.ts';
import { relink } from '../../../writes/relink.ts';
import { replace } from '../../../writes/replace.ts';
import { addWorktree } from '../../../writes/worktree.ts';
import { memoryEdits } from '../../memory/edits.ts';
import { type CarryRequest, type CarryStep, isTransfer, type Plan, typedOrigin } from '../../step.ts';
import { finishPlan } from './finish.ts';
import { refuseLaterSessions, refuseLiveSessions, sessionsAround } from './in-the-way.ts';
import { carryMarks, publish } from '../../git/marks.ts';
import { refuseWritesToOldHome } from '../../detect/new-home.ts';
import { type Ownership, ownership } from './ownership.ts';
import { carryOwnPaths } from '../../git/own-paths.ts';
import { carryPointers } from '../../git/pointers.ts';
import { carryRecords, registryUpdate } from './records.ts';
import { noteResidue, overviewOf } from './report.ts';
import { carryStores, takeableSessions } from './sessions.ts';
import { settingsFolders, settingsOrder } from './settings.ts';
import { type Situation, situationOf } from '../../detect/situation.ts';
import { refuseLinkedGitFolders, refuseWritesOutOfCopies } from '../../git/symlinks.ts';
import { planTransfer, refuseMissingTransfer } from './transfer.ts';
import { writeStoresFirst } from './stores-inside.ts';
import { type Survey, surveyProject } from './survey.ts';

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

function planFolders({ request, tree, draft }: Survey): void {
  for (const shift of tree.pending ? tree.shifts : []) planTransfer(shift, draft);
  carryOwnPaths(tree, draft);
  refuseLinkedGitFolders(tree, draft);
  carryPointers(request.root, tree, draft);
}

async function planStores(
  survey: Survey,
  owners: Ownership,
): Promise<{ placed: Placed[]; settingsIn: string[] }> {
  const { request, tree, shifts, draft } = survey;
  const sessions = takeableSessions(survey, owners);
  const folders = [
    ...shifts.map(({ from }) => from),
    ...tree.gitFolders,
    ...owners.entries.map(({ entry }) => entry.path),
  ];
  const settingsIn = settingsFolders(
    tree,
    sessions.map(({ cwd }) => cwd),
  );
  const [{ root }, first] = [request, draft.writes.length];
  const order = { root, shifts, folders, draft, sessions, ...settingsOrder(root, tree, settingsIn) };
  const placed = await carryStores(survey, owners, order);
  if (survey.isNewHome) refuseWritesToOldHome(root, draft.writes.slice(first));
  writeStoresFirst(root, tree, draft, first);
  return { placed, settingsIn };
}

/** The mark and the registry are the evidence of a move, and the agents that were left out still need it. */
function planRecords(
  { request, tree, repositories, shifts, draft }: Survey,
  owners: Ownership,
  placed: Placed[],
): void {
  const isWhole = !hasSessionsLeftOut(request, shifts);
  const entries = isWhole ? owners.entries : [];
  if (isWhole) carryMarks(tree, draft, repositories, draft.writes.length > 0);
  if (shifts.length > 0 && (draft.writes.length > 0 || entries.some(({ moves }) => moves)))
    carryRecords(request.root, draft, { shifts, entries, placed });
}

async function plan(request: CarryRequest): Promise<Plan> {
  const { root, kind } = request;
  const [registry, draft] = [readRegistry(root), new Draft()];
  addDeferred(registry, root);
  const situation = situationOf(request, registry);
  // A container's mount can look moved, so only a user starts that carry.
  if (kind === 'automatic' && situation.shifts.length > 0) return finishPlan(request, [], draft, []);
  if (isTransfer(request) && !situation.pending)
    return { ...finishPlan(request, [], draft, []), title: `${request.cwd} is in place already` };
  const survey = surveyProject(request, situation, registry, draft);
  const { tree, shifts } = survey;
  if (kind === 'automatic' && shifts.length === 0) return finishPlan(request, [], draft, []);

  planFolders(survey);
  const owners = ownership(survey);
  const { placed, settingsIn } = await planStores(survey, owners);
  planRecords(survey, owners, placed);

  const isFruitless = typedOrigin(request) === undefined ? shifts.length === 0 : draft.writes.length === 0;
  if (isFruitless && kind === 'repair') noteLikelyOrigins(request, situation, draft);
  refuseWritesOutOfCopies(tree, draft);
  const finished = finishPlan(request, shifts, draft, placed);
  refuseLiveSessions(root, finished, 'apply', survey.sessions);
  // `status` plans only to count the changes, and a hook shows no notes.
  const isReported = kind === 'implicit' ? request.apply : kind !== 'automatic';
  if (isReported && tree.shifts.length > 0) noteResidue(survey, settingsIn);
  return request.apply ? finished : { ...finished, overview: overviewOf(survey, placed) };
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
    relink,
    jsonEdits,
    memoryEdits,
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
