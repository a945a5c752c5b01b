import { findOutermostCheckout } from '../checkout/checkout.ts';
import { repositoryOf } from '../checkout/project.ts';
import { isHeldByCarry } from '../store/barrier.ts';
import { readConfig } from '../store/config.ts';
import { rootStanding } from '../store/root-mark.ts';
import type { Root } from '../store/root.ts';
import { runCarry } from './engine.ts';
import { project } from './steps/project/index.ts';

export interface RemovedWorktreesOptions {
  /** The ids of sessions that are starting or ending, and so may not show as live. */
  busy?: string[];
  dryRun?: boolean;
  warn: (text: string) => void;
}

/** Carries the sessions of a project's removed worktrees to its main checkout, and returns their number. */
export async function bringSessionsHome(
  root: Root,
  folder: string,
  { busy = [], dryRun, warn }: RemovedWorktreesOptions,
): Promise<number> {
  const checkout = findOutermostCheckout(folder);
  if (!checkout || rootStanding(root).kind === 'copy') return 0;
  const cwd = repositoryOf(checkout).path;
  if (!readConfig(root, cwd).carry.removedWorktrees) return 0;
  const command = ['carry', '--apply', '-C', cwd];
  try {
    const { counts } = await runCarry(project, {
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
