// Chooses what goes into a bundle.
import { relative } from 'node:path';
import { selectAgents } from '../../agents/index.ts';
import type { Agent } from '../../agents/contract/agent.ts';
import type { Relocation } from '../../agents/contract/relocation.ts';
import type { Session } from '../../agents/contract/sessions.ts';
import type { Project } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import { describeUnreadDatabases } from '../../sessions/databases.ts';
import { foldersOf, projectSessions } from '../../sessions/find.ts';
import { readRegistry } from '../../store/registry.ts';
import type { Root } from '../../store/root.ts';
import { Refusal } from '../../system/refusal.ts';
import { isPlainName } from '../../system/text.ts';
import { packMemory } from '../memory/bundle.ts';
import { packPrompts } from '../prompts.ts';
import { listBindings } from './bindings.ts';
import { folderInBundle, type Manifest } from './manifest.ts';
import type { FileGroup } from './pack.ts';
import { checkoutsOf, commitLinks, describeUnsentWork, rootCommits } from './repository.ts';
import { chooseRewindCopies } from './rewind-copies.ts';
import { belongsTo, type ExportScope, privateFiles } from './scope.ts';

interface ExportRequest {
  root: Root;
  project: Project;
  agents: string[] | undefined;
  sinceMs: number | undefined;
  /** Ids, or their starts. */
  sessions: string[] | undefined;
}

interface ExportPlan {
  manifest: Manifest;
  groups: FileGroup[];
  notes: string[];
}

function namedSessions(listed: Session[], ids: string[], project: string): Session[] {
  return ids.map((id) => {
    const exact = listed.filter((session) => session.id === id);
    const [found, other] =
      exact.length > 0
        ? exact.slice(0, 1)
        : listed.filter((session) => id !== '' && session.id.startsWith(id));
    if (!found) throw new Refusal(`${project} has no session ${id}.`);
    if (other) throw new Refusal(`Several sessions start with ${id}, such as ${found.id} and ${other.id}.`);
    return found;
  });
}

/** The chosen sessions of one agent with their subagents, each id once. */
function withSubagents(chosen: Session[], scanned: Session[]): Session[] {
  const subagents = scanned.filter(({ parent, unreadable }) => parent !== undefined && !unreadable);
  const all = new Map(chosen.toReversed().map((session) => [session.id, session]));
  for (const { id } of all.values())
    for (const other of subagents) if (other.parent === id && !all.has(other.id)) all.set(other.id, other);
  return [...all.values()];
}

const stored = (project: string, path: string): string =>
  contains(project, path) ? relative(project, path) || '.' : path;

/** A worktree that is gone is added to the list, with the branch that the session last saw. */
function placeOf(
  { checkouts, project }: Manifest,
  folders: string[],
  { cwd = '', branch }: Session,
): { checkout: number; folder: string } {
  const [top = cwd] = folders.filter((folder) => contains(folder, cwd)).sort((a, b) => b.length - a.length);
  const path = stored(project.path, top);
  if (!checkouts.some((checkout) => checkout.path === path)) checkouts.push({ path, branch: branch ?? null });
  return {
    checkout: checkouts.findIndex((checkout) => checkout.path === path),
    folder: relative(top, cwd) || '.',
  };
}

interface Export extends ExportPlan {
  root: Root;
  project: Project;
  folders: string[];
}

function addAgent(work: Export, agent: string, relocation: Relocation, scope: ExportScope): void {
  const { root, project, folders, manifest, groups, notes } = work;
  const rewind = chooseRewindCopies(root, relocation, scope.sessions, (files) =>
    privateFiles(root, project, folders, files),
  );
  for (const session of scope.sessions) {
    const { id, branch, modifiedMs, auxiliary = false } = session;
    const entry = {
      agent,
      id,
      ...placeOf(manifest, folders, session),
      branch,
      modifiedMs,
      auxiliary,
      files: [],
    };
    manifest.sessions.push(entry);
    groups.push({
      folder: folderInBundle(entry),
      files: () => [...relocation.pack(root, session), ...(rewind.packed.get(session) ?? [])],
      listed: entry.files,
    });
  }
  const { prompts } = relocation;
  const memory = relocation.memory && packMemory(root, relocation.memory, scope);
  const shared = { agent, files: [] };
  manifest.shared.push(shared);
  groups.push({
    folder: folderInBundle(shared),
    files: () => [...(memory?.files() ?? []), ...(prompts ? packPrompts(root, prompts, scope) : [])],
    listed: shared.files,
  });
  notes.push(...rewind.notes, ...(memory?.note === undefined ? [] : [memory.note]));
}

/** An agent's chosen sessions with their subagents, less those that cannot be packed. */
function packable(
  { root, folders, notes }: Export,
  agent: Agent,
  chosen: Session[],
  isOwn: ExportScope['isOwn'],
): Session[] {
  const scanned = agent.sessions.list(root, folders);
  for (const { cwd, transcript, unreadable } of scanned)
    if (unreadable && cwd !== undefined && isOwn(cwd))
      notes.push(`Left out: ${transcript}, because ${unreadable}.`);
  const sessions = withSubagents(chosen, scanned);
  for (const { id, transcript } of sessions)
    if (!isPlainName(id)) notes.push(`Left out: ${transcript}, whose name is no session's id.`);
  return sessions.filter(({ id }) => isPlainName(id));
}

export async function planExport(request: ExportRequest): Promise<ExportPlan> {
  const { root, project, sinceMs = 0 } = request;
  const [agents, registry] = [selectAgents(request.agents), readRegistry(root)];
  const folders = foldersOf(project, registry);
  const isOwn = belongsTo(project, folders, registry);
  const listed = projectSessions(root, project, agents).filter(({ cwd }) => cwd === undefined || isOwn(cwd));
  const named = request.sessions ? namedSessions(listed, request.sessions, project.path) : listed;
  const manifest: Manifest = {
    version: 1,
    project: { path: project.path, rootCommits: rootCommits(root, project) },
    checkouts: checkoutsOf(project).map(({ path, branch }) => ({ path: stored(project.path, path), branch })),
    sessions: [],
    bindings: [],
    shared: [],
    links: [],
  };
  const plan: ExportPlan = { manifest, groups: [], notes: describeUnreadDatabases(root, agents) };
  const work = { ...plan, root, project, folders };
  for (const agent of agents) {
    const relocation = await agent.sessions.carry?.relocation();
    const chosen = named.filter((session) => session.agent === agent.name && session.modifiedMs >= sinceMs);
    if (relocation) {
      const [sessions, isByName] = [packable(work, agent, chosen, isOwn), request.sessions !== undefined];
      addAgent(work, agent.name, relocation, { project: project.path, isOwn, sessions, isByName, sinceMs });
    } else if (chosen.length > 0)
      plan.notes.push(`Left out: the sessions of ${agent.name}, which cannot be imported.`);
  }
  if (manifest.sessions.length === 0) {
    const none = `${project.path} has no ${listed.length > 0 ? 'matching ' : ''}sessions to export.`;
    throw new Refusal([none, ...plan.notes].join('\n'));
  }
  plan.notes.unshift(...describeUnsentWork(root, project));
  manifest.bindings = listBindings(root, manifest);
  const exported = new Set(manifest.sessions.map(folderInBundle));
  manifest.links = commitLinks(root, project).filter(({ agent, session }) =>
    exported.has(folderInBundle({ agent, id: session })),
  );
  return plan;
}
