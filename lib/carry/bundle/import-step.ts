// The step behind `import`. A bundle is one more source of sessions to place.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Agent } from '../../agents/contract/agent.ts';
import type { ArrivingSession, FromBundle, Placed, Relocation } from '../../agents/contract/relocation.ts';
import { agents } from '../../agents/index.ts';
import { TRANSCRIPT } from '../../agents/shared/transcripts/session-files.ts';
import { findProject, type Project } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import type { Shift } from '../../paths/shift.ts';
import { foldersOf, projectSessions, projectSessionsAndSubagents } from '../../sessions/find.ts';
import { runningAs, runningSessions } from '../../sessions/live.ts';
import { readRegistry, registryFile } from '../../store/registry.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { Refusal } from '../../system/refusal.ts';
import { addFiles } from '../../writes/add-files.ts';
import { addLines } from '../../writes/add-lines.ts';
import { Draft } from '../../writes/draft.ts';
import { extend } from '../../writes/extend.ts';
import { countSessions } from '../counts.ts';
import { importMemory } from '../memory/bundle.ts';
import { placeSessions } from '../place.ts';
import { importPrompts } from '../prompts.ts';
import type { Arrival, CarryStep, ImportRequest, Plan } from '../step.ts';
import { project as projectStep } from '../steps/project/index.ts';
import { registryUpdate } from '../steps/project/records.ts';
import { planBindings } from './bindings.ts';
import { Checkouts, type Landing } from './checkouts.ts';
import { addLinks, planLinks } from './links.ts';
import type { Manifest } from './manifest.ts';
import { matchSessions } from './match.ts';
import { rootCommits } from './repository.ts';
import { arrivalTimes } from './times.ts';

interface Import extends Arrival {
  root: Root;
  project: Project;
  draft: Draft;
  checkouts: Checkouts;
  timeOf: (timeMs: number) => number;
}

type Imported = Placed<FromBundle> & { how: 'added' | 'extended' | 'forked' };

function checkRepository({ root, project, bundle, force, words, draft }: Omit<Import, 'timeOf'>): void {
  const [ours, theirs] = [rootCommits(root, project), bundle.manifest.project.rootCommits];
  const origin = bundle.manifest.project.path;
  if (ours.length === 0 || theirs.length === 0) {
    draft.note(
      `Warning: it cannot be told whether ${project.path} is a clone of ${origin}, since one of them is a plain folder, is shallow or has no commit.`,
    );
  } else if (!force && !theirs.some((commit) => ours.includes(commit))) {
    throw new Refusal(
      `${bundle.name} is from another repository: ${origin} shares no root commit with ${project.path}. If you mean it, add --force.`,
      suggest(root, ...words, '--force'),
    );
  }
}

function arrivingSession(work: Import, agent: Agent, entry: Manifest['sessions'][number]): ArrivingSession {
  const { id, branch, auxiliary } = entry;
  const files = work.bundle.filesOf(entry);
  const transcript = (agent.sessions.databases ? files[0] : files.find(({ name }) => name === TRANSCRIPT))
    ?.path;
  if (transcript === undefined) throw new Refusal(`The bundle has no transcript for the session ${id}.`);
  const [cwd, modifiedMs] = [work.checkouts.oldCwd(entry), work.timeOf(entry.modifiedMs)];
  return { agent: agent.name, id, branch, auxiliary, cwd, modifiedMs, transcript, files };
}

/** A session may land in another checkout than the others from its own. */
function shiftsFor(shifts: Shift[], { from, top }: Landing): Shift[] {
  if (shifts.some((shift) => shift.from === from && shift.to === top)) return shifts;
  return [{ from, to: top, mode: 'copy', trusted: false }, ...shifts.filter((shift) => shift.from !== from)];
}

function importAgent(work: Import, agent: Agent, relocation: Relocation): Imported[] {
  const { root, bundle, draft, checkouts } = work;
  const [{ manifest }, project] = [bundle, work.project.path];
  const arriving = manifest.sessions
    .filter((entry) => entry.agent === agent.name)
    .map((entry) => ({ entry, session: arrivingSession(work, agent, entry) }));
  const present = projectSessionsAndSubagents(root, work.project, [agent]);
  const running = runningSessions(root, present, [agent]);
  const matches = matchSessions(
    root,
    relocation,
    arriving.map(({ session }) => session),
    present,
  );
  const due = arriving.flatMap(({ entry, session }) => {
    const match = matches.get(session);
    if (!match || match.kind === 'known') return [];
    const onto = match.kind === 'ahead' ? match.local : undefined;
    const live = runningAs(running, { agent: agent.name, id: onto?.id ?? session.id });
    if (!live)
      return [
        {
          entry,
          session,
          onto,
          id: match.id,
          ...checkouts.landingOf(entry, onto, relocation.followsCheckout),
        },
      ];
    draft.note(
      `Left as it is: the ${agent.name} session ${live.id}, which is live as pid ${live.pid}. End it, and import again.`,
    );
    return [];
  });

  const ids = new Map([...matches].map(([session, { id }]) => [session.id, id]));
  const [shifts, keptFile] = [checkouts.shifts(), (): string => join(work.staging.kept, randomUUID())];
  const wanted = due.map(({ session, onto, id, cwd, ...landing }): FromBundle => {
    const worktree = landing.top === project ? undefined : landing.top;
    const own = shiftsFor(shifts, { ...landing, cwd });
    return { kind: 'import', session, onto, id, cwd, project, worktree, shifts: own, keptFile };
  });
  const placed = placeSessions({ root, draft, relocation, present, ids }, wanted) as Placed<FromBundle>[];
  const imported = due.map(({ entry, top }) => ({ entry, top, id: ids.get(entry.id) ?? entry.id }));
  planBindings(root, draft, { project, manifest, checkouts, imported });

  const files = manifest.shared.filter((each) => each.agent === agent.name).flatMap(bundle.filesOf);
  const folders = foldersOf(work.project, readRegistry(root));
  const isOwn = (path: string): boolean => folders.some((folder) => contains(folder, path));
  const order = { root, draft, project, isOwn, shifts, ids, keptFile };
  if (relocation.memory) importMemory(order, relocation.memory, files);
  if (relocation.prompts) importPrompts(order, relocation.prompts, files);
  return placed.map((each) => {
    if (matches.get(each.session)?.kind !== 'forked')
      return { ...each, how: each.onto ? 'extended' : 'added' };
    draft.note(
      `The ${agent.name} session ${each.session.id} was continued on both machines. It stays as it is here, and the other branch is now ${each.id}.`,
    );
    return { ...each, how: 'forked' };
  });
}

async function importSessions(work: Import): Promise<Imported[]> {
  const { manifest } = work.bundle;
  const imported: Imported[] = [];
  for (const name of new Set([...manifest.sessions, ...manifest.shared].map(({ agent }) => agent))) {
    const agent = agents.find((known) => known.name === name);
    const relocation = await agent?.sessions.carry?.relocation();
    const obstacle = relocation
      ? relocation.obstacle?.(work.root)
      : 'This rootbound cannot import them. Upgrade it, and import again.';
    if (agent && relocation && obstacle === undefined) imported.push(...importAgent(work, agent, relocation));
    else if (manifest.sessions.some((session) => session.agent === name))
      work.draft.note(`Left out: the sessions of ${name}. ${obstacle}`);
  }
  return imported;
}

/** An extended session stays registered as it was, so that an undo leaves it so. */
function register({ root, draft }: Import, conversations: Imported[]): void {
  const sessions = conversations.flatMap(({ session: { agent }, id, transcript, cwd, onto }) =>
    onto?.transcript === transcript ? [] : [{ agent, id, transcript, cwd, was: onto?.transcript }],
  );
  if (sessions.length > 0)
    draft.add(registryUpdate({ file: registryFile(root), shifts: [], entries: [], sessions }));
}

async function plan({ root, cwd, arrival }: ImportRequest): Promise<Plan> {
  if (!arrival) throw new Refusal(`No import is unfinished in ${cwd}.`);
  const { manifest } = arrival.bundle;
  const [project, draft] = [findProject(cwd), new Draft()];
  const times = manifest.sessions.map(({ modifiedMs }) => modifiedMs);
  const checkouts = new Checkouts(root, project, manifest, draft);
  const work = {
    ...arrival,
    root,
    project,
    draft,
    checkouts,
    timeOf: await arrivalTimes(root, project.path, times),
  };
  checkRepository(work);
  const imported = await importSessions(work);
  if (manifest.links.length > 0) {
    if (project.kind === 'repository') planLinks(root, project.path, manifest.links, draft);
    else draft.note(`Left out: the commit links, since ${project.path} is no repository.`);
  }
  const conversations = imported.filter(({ session }) => !session.auxiliary);
  register(work, conversations);
  const counts = countSessions(imported.map(({ session }) => session));
  for (const { how } of conversations) counts[how] = (counts[how] ?? 0) + 1;
  return {
    title: `Import the sessions of ${manifest.project.path} into ${project.path}`,
    writes: draft.writes,
    notes: draft.notes,
    counts,
    subjects: [
      project.path,
      ...draft.writes.flatMap(({ kind, paths }) => (kind === 'worktree' ? paths : [])),
    ],
    staging: arrival.staging.name,
    sessions: imported.map(({ session, id }) => ({ agent: session.agent, id })),
  };
}

export const importStep: CarryStep<ImportRequest> = {
  name: 'import',
  plan,
  kinds: [...projectStep.kinds, addFiles, addLines, addLinks, extend],
  check({ subjects: [folder = '/'], sessions = [] }, { root }) {
    const running = runningSessions(root, projectSessions(root, findProject(folder)));
    const [live] = sessions.flatMap((session) => runningAs(running, session) ?? []);
    if (live)
      throw new Refusal(
        `The ${live.agent} session ${live.id} is live, as pid ${live.pid}. End it, and run this again.`,
      );
  },
};
