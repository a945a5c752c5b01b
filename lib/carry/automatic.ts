import { agents } from '../agents/index.ts';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import { listCheckouts, type Repository, repositoryOf } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import { addDeferred } from '../sessions/deferred.ts';
import { foldersOf } from '../sessions/find.ts';
import { isHeldByCarry } from '../store/barrier.ts';
import { readConfig } from '../store/config.ts';
import { readRegistry } from '../store/registry.ts';
import { rootStanding } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { exists } from '../system/files.ts';
import { otherWorkIn } from './detect/newcomer.ts';
import { isAnyUnfinished } from './journal-files.ts';
import { clientWorktreeOf, isRemainsOfWorktree } from './remains.ts';

interface RemovedWorktreesOptions {
  /** The ids of sessions that are starting or ending, and so may not show as live. */
  busy?: string[];
  dryRun?: boolean;
  warn: (text: string) => void;
}

/** Nearly always false, and much cheaper than a plan: it reads no session of a checkout that is there. */
function hasSessionWithoutFolder(root: Root, repository: Repository): boolean {
  const registry = readRegistry(root);
  addDeferred(registry, root);
  const folders = foldersOf(repository, registry);
  const present = listCheckouts(repository).map(({ path }) => path);
  const sessions = agents.flatMap(({ sessions: part }) =>
    part.carry ? part.list(root, folders, present) : [],
  );
  const cwds = [...new Set(sessions.flatMap(({ cwd }) => cwd ?? []))];
  const worktrees = [...folders, ...cwds.flatMap((cwd) => clientWorktreeOf(cwd) ?? [])].filter(
    (folder) =>
      folder !== repository.path &&
      !present.includes(folder) &&
      cwds.some((cwd) => contains(folder, cwd) && !otherWorkIn(folder, cwd, registry, sessions)),
  );
  return (
    cwds.some((cwd) => !exists(cwd)) ||
    worktrees.some((folder) => isRemainsOfWorktree(folder, registry, sessions))
  );
}

/** Carries the sessions of removed worktrees to the main checkout, and those of moved ones after them. It returns their number. */
export async function bringSessionsHome(
  root: Root,
  folder: string,
  { busy = [], dryRun, warn }: RemovedWorktreesOptions,
): Promise<number> {
  const checkout = findOutermostCheckout(folder);
  if (!checkout || rootStanding(root).kind === 'copy') return 0;
  const repository = repositoryOf(checkout);
  const cwd = repository.path;
  if (!readConfig(root, cwd).carry.removedWorktrees) return 0;
  if (!isAnyUnfinished(root) && !hasSessionWithoutFolder(root, repository)) return 0;
  const { runProjectCarry } = await import('./project-carry.ts');
  const command = ['carry', '--apply', '-C', cwd];
  try {
    const { counts } = await runProjectCarry({
      root,
      cwd,
      command,
      kind: 'automatic',
      busy,
      apply: !dryRun,
      progress: () => {},
      warn,
    });
    return counts.sessions ?? 0;
  } catch (error) {
    if (isHeldByCarry(error)) return 0;
    throw error;
  }
}
