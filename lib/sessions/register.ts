import { rmSync } from 'node:fs';
import { agents } from '../agents/index.ts';
import { projectStanding, publishProject } from '../checkout/project-mark.ts';
import { findProject } from '../checkout/project.ts';
import { type Barrier, isHeldByCarry, takeBarrier } from '../store/barrier.ts';
import { readRegistry, type Registry, updateRegistry, watchRegistry } from '../store/registry.ts';
import { rootStanding } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { isFolder } from '../system/files.ts';
import { errorCode } from '../system/refusal.ts';
import { addDeferred, deferWorktree } from './deferred.ts';
import { addCheckout, addSession, type SessionPlace } from './entries.ts';

function rebuild(root: Root, registry: Registry): void {
  for (const { cwd, unreadable, auxiliary, ...session } of agents.flatMap((agent) =>
    agent.sessions.carry ? agent.sessions.list(root) : [],
  )) {
    if (cwd !== undefined && !unreadable && !auxiliary) addSession(registry, root, { ...session, cwd });
  }
}

/** Changes the registry, and rebuilds a damaged one from the transcripts. Returns a warning, if there is one. */
export function changeRegistry(
  root: Root,
  change: (registry: Registry) => void,
  barrier?: Barrier,
): string | undefined {
  let deferred: string[] = [];
  const catchUpAndChange = (registry: Registry): void => {
    deferred = addDeferred(registry, root);
    change(registry);
  };
  // Most calls change nothing, and need no lock to find that out.
  const { damage, ...preview } = readRegistry(root);
  const hasChanged = watchRegistry(preview);
  catchUpAndChange(preview);
  const warning =
    damage === undefined && !hasChanged()
      ? undefined
      : updateRegistry(root, catchUpAndChange, { barrier, rebuild: (registry) => rebuild(root, registry) });
  for (const file of deferred) rmSync(file, { force: true });
  return warning;
}

function markProject(root: Root, folder: string): void {
  if (rootStanding(root).kind === 'copy') return;
  const project = findProject(folder);
  // Sessions that start together must agree on the first mark.
  const isFirst = project.kind === 'repository' && projectStanding(project).kind === 'unmarked';
  const barrier = isFirst ? takeBarrier(root, 'writer') : undefined;
  try {
    publishProject(project);
  } catch (error) {
    // A repository that cannot be written goes without a mark.
    if (!['EROFS', 'EACCES', 'EPERM'].includes(errorCode(error) ?? '')) throw error;
  } finally {
    barrier?.release();
  }
}

/** While a carry is at work this only notes a worktree for later. The session's next hook does the rest. */
function register(root: Root, folder: string, change: (registry: Registry) => void): string | undefined {
  if (!folder.startsWith('/') || !isFolder(folder)) return undefined;
  try {
    markProject(root, folder);
    return changeRegistry(root, change);
  } catch (error) {
    if (!isHeldByCarry(error)) throw error;
    deferWorktree(root, folder);
    return undefined;
  }
}

/** Marks a folder's project and registers its checkout. Returns a warning, if there is one. */
export const registerCheckout = (root: Root, folder: string): string | undefined =>
  register(root, folder, (registry) => addCheckout(registry, folder));

/** The same for a session, whose `cwd` is the folder that owns its transcript. */
export const registerSession = (root: Root, session: SessionPlace): string | undefined =>
  register(root, session.cwd, (registry) => addSession(registry, root, session));
