import { statSync } from 'node:fs';
import type { Agent } from '../agents/contract/agent.ts';
import { agents as allAgents } from '../agents/index.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { listWorktrees } from '../checkout/pointers.ts';
import type { Project } from '../checkout/project.ts';
import { resolveLocation } from '../paths/location.ts';
import { type RegisteredSession, readRegistry, type Registry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { realPath } from '../system/files.ts';
import { isRefusal } from '../system/refusal.ts';
import { findEntry } from './entries.ts';
import { ownFolderTest } from './own-folders.ts';

const newestFirst = (a: Session, b: Session): number => b.modifiedMs - a.modifiedMs;

const isConversation = ({ auxiliary, unreadable }: Session): boolean =>
  !auxiliary && unreadable === undefined;

/** Undefined for a location that a symlink has since turned into an escape. */
export function resolvedOrNothing(location: RegisteredSession['transcript']): string | undefined {
  try {
    return resolveLocation(location);
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

/** Registered sessions that lie where no scan looks. */
function registeredElsewhere(
  registered: RegisteredSession[],
  scanned: Session[],
  agents: readonly Agent[],
): Session[] {
  const seen = new Set(scanned.map(({ agent, id }) => `${agent} ${id}`));
  return registered.flatMap(({ agent, id, ...locations }) => {
    if (seen.has(`${agent} ${id}`) || !agents.some(({ name }) => name === agent)) return [];
    const transcript = resolvedOrNothing(locations.transcript) ?? '';
    const modifiedMs = statSync(transcript, { throwIfNoEntry: false })?.mtimeMs;
    return modifiedMs === undefined
      ? []
      : [{ agent, id, transcript, modifiedMs, cwd: resolvedOrNothing(locations.checkout) }];
  });
}

/** Every session in the root, newest first. */
export function allSessions(root: Root, agents = allAgents): Session[] {
  const scanned = agents.flatMap((agent) => agent.sessions.list(root));
  const registered = readRegistry(root).projects.flatMap(({ sessions }) => sessions);
  return [...scanned.filter(isConversation), ...registeredElsewhere(registered, scanned, agents)].sort(
    newestFirst,
  );
}

/** A project's own folder, the worktrees that git lists, and those that the registry remembers. */
export function foldersOf(project: Project, registry: Registry): string[] {
  const listed =
    project.kind === 'repository' ? listWorktrees(project.commonDir).map(({ path }) => path) : [];
  const remembered = findEntry(registry, project)?.checkouts.flatMap(
    (checkout) => resolvedOrNothing(checkout) ?? [],
  );
  return [...new Set([project.path, ...listed, ...(remembered ?? [])])];
}

/** A project's sessions over all its checkouts, newest first. Those of a repository nested in it are not its own. */
export const projectSessions = (root: Root, project: Project, agents = allAgents): Session[] =>
  projectSessionsAndSubagents(root, project, agents).filter(isConversation);

/** The same with those that are no conversation to list, such as a subagent's. */
export function projectSessionsAndSubagents(root: Root, project: Project, agents = allAgents): Session[] {
  const registry = readRegistry(root);
  const folders = foldersOf(project, registry);
  const isOwn = ownFolderTest(project, folders);
  const scanned = agents.flatMap((agent) => agent.sessions.list(root, folders));
  const own = scanned.filter(
    ({ cwd, unreadable }) => cwd !== undefined && unreadable === undefined && isOwn(cwd),
  );
  return [...own, ...registeredElsewhere(findEntry(registry, project)?.sessions ?? [], scanned, agents)].sort(
    newestFirst,
  );
}

/** The session with this id. A copy keeps its sessions' ids, so the one in `project` comes first. */
export function findSession(
  root: Root,
  id: string,
  project?: Project,
  agents = allAgents,
): Session | undefined {
  const named = (session: Session): boolean => session.id === id;
  return (
    (project && projectSessions(root, project, agents).find(named)) ?? allSessions(root, agents).find(named)
  );
}

/** The project entry that lists each transcript, by the transcript's real path. */
export function ownersByTranscript(
  registry: Registry,
): (transcript: string) => Registry['projects'][number] | undefined {
  const owners = new Map(
    registry.projects.flatMap((entry) =>
      entry.sessions.map(
        ({ transcript: { kind, path, boundTo } }) =>
          [kind === 'rooted' ? `${boundTo}/${path}` : path, entry] as const,
      ),
    ),
  );
  return (transcript) => (owners.size > 0 ? owners.get(realPath(transcript)) : undefined);
}
