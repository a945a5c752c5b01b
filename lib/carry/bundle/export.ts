// Chooses what goes into a bundle.
import { relative } from 'node:path';
import { selectAgents } from '../../agents/index.ts';
import type { Session } from '../../agents/contract/sessions.ts';
import type { Project } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import { describeUnreadDatabases } from '../../sessions/databases.ts';
import { foldersOf, projectSessions } from '../../sessions/find.ts';
import { readRegistry } from '../../store/registry.ts';
import type { Root } from '../../store/root.ts';
import { Refusal } from '../../system/refusal.ts';
import { isPlainName } from '../../system/text.ts';
import { listBindings } from './bindings.ts';
import { folderInBundle, type Manifest } from './manifest.ts';
import type { FileGroup } from './pack.ts';
import { checkoutsOf, commitLinks, describeUnsentWork, rootCommits } from './repository.ts';

export interface ExportRequest {
  root: Root;
  project: Project;
  agents: string[] | undefined;
  sinceMs: number | undefined;
  /** Ids, or their starts. */
  sessions: string[] | undefined;
}

export interface ExportPlan {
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

export async function planExport(request: ExportRequest): Promise<ExportPlan> {
  const { root, project, sinceMs = 0 } = request;
  const agents = selectAgents(request.agents);
  const folders = foldersOf(project, readRegistry(root));
  const isOwn = (path: string): boolean => folders.some((folder) => contains(folder, path));
  const listed = projectSessions(root, project, agents);
  const named = request.sessions ? namedSessions(listed, request.sessions, project.path) : listed;
  const chosen = named.filter(({ modifiedMs }) => modifiedMs >= sinceMs);
  const isNarrowed = request.sessions !== undefined || request.sinceMs !== undefined;
  const manifest: Manifest = {
    version: 1,
    project: { path: project.path, rootCommits: rootCommits(root, project) },
    checkouts: checkoutsOf(root, project).map(({ path, branch }) => ({
      path: stored(project.path, path),
      branch,
    })),
    sessions: [],
    bindings: [],
    shared: [],
    links: [],
  };
  const plan: ExportPlan = { manifest, groups: [], notes: describeUnreadDatabases(root, agents) };
  for (const { name: agent, sessions: part } of agents) {
    const travel = await part.travel?.();
    const own = chosen.filter((session) => session.agent === agent);
    if (!travel) {
      if (own.length > 0) plan.notes.push(`Left out: the sessions of ${agent}, which cannot be imported.`);
      continue;
    }
    const scanned = part.list(root, folders);
    for (const { cwd, transcript, unreadable } of scanned)
      if (unreadable && cwd !== undefined && isOwn(cwd))
        plan.notes.push(`Left out: ${transcript}, because ${unreadable}.`);
    const sessions = withSubagents(own, scanned);
    for (const session of sessions) {
      const { id, modifiedMs, auxiliary = false } = session;
      if (!isPlainName(id)) {
        plan.notes.push(`Left out: ${session.transcript}, whose name is no session's id.`);
        continue;
      }
      const entry = { agent, id, ...placeOf(manifest, folders, session), modifiedMs, auxiliary, files: [] };
      manifest.sessions.push(entry);
      plan.groups.push({
        folder: folderInBundle(entry),
        files: () => travel.pack(root, session),
        listed: entry.files,
      });
    }
    const scope = { project: project.path, isOwn, ids: new Set(sessions.map(({ id }) => id)), isNarrowed };
    const shared = { agent, files: [] };
    manifest.shared.push(shared);
    plan.groups.push({
      folder: folderInBundle(shared),
      files: () => travel.packProject?.(root, scope) ?? [],
      listed: shared.files,
    });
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
