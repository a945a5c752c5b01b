import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { agents } from '../agents/index.ts';
import { contains } from '../paths/containment.ts';
import { sameLocation } from '../paths/location.ts';
import { deferredFolder } from '../sessions/deferred.ts';
import { resolvedOrNothing } from '../sessions/find.ts';
import { runningAs, runningSessions } from '../sessions/live.ts';
import { changeRegistry } from '../sessions/register.ts';
import { recordsFolder } from '../store/cwd-records.ts';
import { readRegistry, type Registry } from '../store/registry.ts';
import { type Root, statePath } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { abandonedTemporaries } from '../system/durable.ts';
import { exists, namesIn } from '../system/files.ts';
import type { Upkeep } from './types.ts';

const sizeOf = ({ projects }: Registry): number =>
  projects.reduce((sum, { sessions, checkouts }) => sum + 1 + sessions.length + checkouts.length, 0);

/** A folder that is gone stays on record while a session lies there: that record is how a carry finds its way. */
function dropStale(root: Root, registry: Registry): void {
  const running = runningSessions(root, []);
  const isInUse = (folder: string | undefined): boolean =>
    folder !== undefined &&
    (exists(folder) ||
      agents.some((agent) =>
        agent.sessions.list(root, [folder]).some(({ cwd }) => cwd !== undefined && contains(folder, cwd)),
      ));
  for (const entry of registry.projects) {
    // A new session has no transcript until its first prompt.
    entry.sessions = entry.sessions.filter(
      (session) => exists(resolvedOrNothing(session.transcript) ?? '') || runningAs(running, session),
    );
    entry.checkouts = entry.checkouts.filter((checkout) => isInUse(resolvedOrNothing(checkout)));
    entry.worktrees &&= entry.worktrees.filter((seen) =>
      entry.checkouts.some((checkout) => sameLocation(checkout, seen.checkout)),
    );
  }
  registry.projects = registry.projects.filter(
    ({ sessions, checkouts }) => sessions.length + checkouts.length > 0,
  );
}

export const registryUpkeep: Upkeep = {
  status({ root }) {
    const { damage } = readRegistry(root);
    if (damage === undefined) return [];
    return [
      {
        topic: 'registry',
        level: 'problem',
        message: `The registry is damaged, and can be rebuilt: ${damage}`,
        next: suggest(root, 'prune'),
      },
    ];
  },
  prune({ root, dryRun, warn }) {
    let count = 0;
    const change = (registry: Registry): void => {
      const before = sizeOf(registry);
      dropStale(root, registry);
      count = before - sizeOf(registry);
    };
    const warning = dryRun ? change(readRegistry(root)) : changeRegistry(root, change);
    if (typeof warning === 'string') warn?.(warning);
    const callFolders = namesIn(recordsFolder(root)).flatMap((name) =>
      name.startsWith('@') ? [join(recordsFolder(root), name)] : [],
    );
    const temporaries = [
      statePath(root),
      statePath(root, 'carries'),
      deferredFolder(root),
      recordsFolder(root),
      ...callFolders,
    ].flatMap(abandonedTemporaries);
    if (!dryRun) for (const file of temporaries) rmSync(file, { force: true });
    return [
      { what: 'registry row', count },
      { what: 'temporary file', count: temporaries.length },
    ];
  },
};
