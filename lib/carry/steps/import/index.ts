// The step behind `import`. It knows the agents only by their interface.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Agent } from '../../../agents/contract/agent.ts';
import { agents } from '../../../agents/index.ts';
import type { Session } from '../../../agents/contract/sessions.ts';
import type { ArrivingSession, ImportOrder, Travel } from '../../../agents/contract/travel.ts';
import { findProject, type Project } from '../../../checkout/project.ts';
import { contains } from '../../../paths/containment.ts';
import { foldersOf, projectSessions } from '../../../sessions/find.ts';
import { runningAs, runningSessions } from '../../../sessions/live.ts';
import { readRegistry, registryFile } from '../../../store/registry.ts';
import type { Root } from '../../../store/root.ts';
import { suggest } from '../../../store/suggest.ts';
import { syncPath } from '../../../system/durable.ts';
import { Refusal } from '../../../system/refusal.ts';
import { addFiles } from '../../../writes/add-files.ts';
import { addLines } from '../../../writes/add-lines.ts';
import { Draft } from '../../../writes/draft.ts';
import { extend } from '../../../writes/extend.ts';
import { addWorktree } from '../../../writes/worktree.ts';
import { planBindings } from '../../bundle/bindings.ts';
import { rootCommits } from '../../bundle/repository.ts';
import { countSessions } from '../../counts.ts';
import type { Arrival, CarryStep, ImportRequest, Plan } from '../../step.ts';
import { project as projectStep } from '../project/index.ts';
import { registryUpdate } from '../project/records.ts';
import { Checkouts } from './checkouts.ts';
import { addLinks, planLinks } from './links.ts';
import { forkIdOf, matchSessions } from './match.ts';
import { arrivalTimes } from './times.ts';

interface Import extends Arrival {
  root: Root;
  project: Project;
  draft: Draft;
  checkouts: Checkouts;
  timeOf: (timeMs: number) => number;
}

interface Imported extends Pick<Session, 'agent' | 'id' | 'transcript' | 'auxiliary'> {
  cwd: string;
  how: 'added' | 'extended' | 'forked';
  /** The path that an extended transcript had. */
  was?: string;
}

function checkRepository(
  root: Root,
  project: Project,
  { bundle, force, words }: Arrival,
  draft: Draft,
): void {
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

/** The project's conversations, with its subagents' and those that are archived. */
function sessionsHere(root: Root, project: Project, agent: Agent, folders: string[]): Session[] {
  const own = projectSessions(root, project, [agent]);
  const ids = new Set(own.map(({ id }) => id));
  const scanned = agent.sessions.list(root, folders);
  const isOwn = (cwd = ''): boolean => folders.some((folder) => contains(folder, cwd));
  return [...own, ...scanned.filter(({ auxiliary, id, cwd }) => auxiliary && !ids.has(id) && isOwn(cwd))];
}

function importSessions(work: Import, agent: Agent, travel: Travel): Imported[] {
  const { root, project, bundle, draft, checkouts } = work;
  const listed = new Map(
    bundle.manifest.sessions
      .filter((entry) => entry.agent === agent.name)
      .map((entry) => {
        const session: ArrivingSession = {
          id: entry.id,
          cwd: checkouts.oldCwd(entry),
          modifiedMs: work.timeOf(entry.modifiedMs),
          files: bundle.filesOf(entry),
        };
        return [session, entry];
      }),
  );
  const folders = foldersOf(project, readRegistry(root));
  const here = sessionsHere(root, project, agent, folders);
  const running = runningSessions(root, here, [agent]);
  const matches = matchSessions(root, travel, [...listed.keys()], here);
  const ids = new Map([...matches].map(([session, { id }]) => [session.id, id]));
  const order: ImportOrder = {
    root,
    draft,
    project: project.path,
    isOwn: (path) => folders.some((folder) => contains(folder, path)),
    keptFile: () => join(work.staging.kept, randomUUID()),
    idHere: (id) => ids.get(id) ?? id,
  };

  const due = [...listed].flatMap(([session, entry]) => {
    const match = matches.get(session);
    if (!match || match.kind === 'known') return [];
    const local = match.kind === 'ahead' ? match.local : undefined;
    const live = runningAs(running, { agent: agent.name, id: local?.id ?? session.id });
    if (live) {
      draft.note(
        `Left as it is: the ${agent.name} session ${live.id}, which is live as pid ${live.pid}. End it, and import again.`,
      );
      return [];
    }
    const place = checkouts.placeFor(entry, local, travel.followsCheckout);
    // Another clone on this machine may have the session, in a store that has each id only once.
    while (!local && travel.isIdTaken(order, order.idHere(session.id), place.cwd))
      ids.set(session.id, forkIdOf(travel, order.idHere(session.id), place.cwd));
    return [
      {
        session,
        entry,
        local,
        isFork: match.kind === 'forked',
        destination: { ...place, id: order.idHere(session.id) },
      },
    ];
  });
  const imported = due.map(({ session, entry, local, isFork, destination }): Imported => {
    const { id, cwd } = destination;
    const known = { agent: agent.name, id, cwd, auxiliary: entry.auxiliary };
    if (local)
      return {
        ...known,
        how: 'extended',
        was: local.transcript,
        transcript: travel.extend(order, session, destination, local),
      };
    if (isFork)
      draft.note(
        `The ${agent.name} session ${session.id} was continued on both machines. It stays as it is here, and the other branch is now ${id}.`,
      );
    return {
      ...known,
      how: isFork ? 'forked' : 'added',
      transcript: travel.add(order, session, destination),
    };
  });
  planBindings(root, draft, {
    project: project.path,
    bindings: bundle.manifest.bindings,
    ids: new Map(due.map(({ session, destination }) => [session.id, destination.id])),
    worktreeFor: (checkout, make) => checkouts.worktreeFor(checkout, make),
  });
  const shared = bundle.manifest.shared.find((entry) => entry.agent === agent.name);
  if (shared) travel.addProject?.(order, bundle.filesOf(shared), (old) => checkouts.folderHere(old));
  return imported;
}

async function plan({ root, cwd, arrival }: ImportRequest): Promise<Plan> {
  if (!arrival) throw new Refusal(`No import is unfinished in ${cwd}.`);
  const { manifest } = arrival.bundle;
  const [project, draft] = [findProject(cwd), new Draft()];
  checkRepository(root, project, arrival, draft);
  const checkouts = new Checkouts(root, project, manifest, draft);
  const timeOf = await arrivalTimes(
    root,
    project.path,
    manifest.sessions.map(({ modifiedMs }) => modifiedMs),
  );
  const imported: Imported[] = [];
  for (const name of new Set([...manifest.sessions, ...manifest.shared].map(({ agent }) => agent))) {
    const agent = agents.find((known) => known.name === name);
    const travel = await agent?.sessions.travel?.();
    const obstacle = travel
      ? travel.obstacle?.(root)
      : 'This rootbound cannot import them. Upgrade it, and import again.';
    if (agent && travel && obstacle === undefined)
      imported.push(
        ...importSessions({ ...arrival, root, project, draft, checkouts, timeOf }, agent, travel),
      );
    else if (manifest.sessions.some((session) => session.agent === name))
      draft.note(`Left out: the sessions of ${name}. ${obstacle}`);
  }
  if (manifest.links.length > 0) {
    if (project.kind === 'repository') planLinks(root, project.path, manifest.links, draft);
    else draft.note(`Left out: the commit links, since ${project.path} is no repository.`);
  }
  const conversations = imported.filter(({ auxiliary }) => !auxiliary);
  // An extended session stays registered as it was, so that an undo leaves it so.
  const sessions = conversations
    .filter(({ was, transcript }) => was !== transcript)
    .map(({ agent, id, transcript, cwd: folder, was }) => ({ agent, id, transcript, cwd: folder, was }));
  if (sessions.length > 0)
    draft.add(registryUpdate({ file: registryFile(root), shifts: [], entries: [], sessions }));
  for (const folder of [arrival.staging.unpacked, arrival.staging.kept]) syncPath(folder);
  const counts = countSessions(imported);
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
    sessions: imported.map(({ agent, id }) => ({ agent, id })),
  };
}

export const importStep: CarryStep<ImportRequest> = {
  name: 'import',
  plan,
  kinds: [...projectStep.kinds, addWorktree, addFiles, addLines, addLinks, extend],
  check({ subjects: [folder = '/'], sessions = [] }, { root }) {
    const running = runningSessions(root, projectSessions(root, findProject(folder)));
    const [live] = sessions.flatMap((session) => runningAs(running, session) ?? []);
    if (live)
      throw new Refusal(
        `The ${live.agent} session ${live.id} is live, as pid ${live.pid}. End it, and run this again.`,
      );
  },
};
