import { join } from 'node:path';
import { findCheckout, impersonatedBy } from '../../checkout/checkout.ts';
import { readGitFile } from '../../checkout/pointers.ts';
import { repositoryOf } from '../../checkout/project.ts';
import { rootStanding } from '../../store/root-mark.ts';
import type { Root } from '../../store/root.ts';
import { exists, isFolder } from '../../system/files.ts';
import { errorCode } from '../../system/refusal.ts';
import { hookLauncherPath } from '../launchers.ts';
import { hasBlock } from './block.ts';
import { rootLine } from './dispatcher.ts';
import { defaultHooksFolder, dispatcherFile } from './folders.ts';
import { joinHooks } from './join.ts';
import { findLayout } from './layout.ts';
import { type HooksRecord, readRecord } from './record.ts';
import { runsMovedHook } from './migrate-from-0.1.ts';

/** A sandboxed command can write the record, so its root counts only if the read-only dispatcher names it too. */
function installingRoot(root: Root, commonDir: string, record: HooksRecord | undefined): string {
  const dispatcher = readGitFile(dispatcherFile(root, commonDir));
  return record && isFolder(record.root) && dispatcher?.includes(`\n${rootLine(record.root)}\n`)
    ? record.root
    : root.path;
}

/**
 * Repairs the git hooks of the repository at `cwd`, and makes them run in that checkout. It acts only where
 * `init` has been run, or where the team's tracked hooks call rootbound. Returns notes for the user.
 */
export function prepareCheckout(root: Root, cwd: string): string[] {
  const checkout = cwd.startsWith('/') && isFolder(cwd) ? findCheckout(cwd) : undefined;
  if (!checkout || impersonatedBy(checkout) !== undefined) return [];
  const record = readRecord(checkout.commonDir);
  if (!record && !hasBlock(join(checkout.path, '.husky', 'pre-commit'))) return [];
  if (!exists(hookLauncherPath(root)) || rootStanding(root).kind === 'copy') return [];
  const repository = repositoryOf(checkout);
  if (!record && findLayout(root, repository).kind !== 'husky') return [];
  const wanted = { root: installingRoot(root, checkout.commonDir, record), shared: record?.shared ?? false };
  try {
    // The main checkout's post-checkout is the one that prepares most new worktrees.
    return joinHooks(root, repository, wanted, [checkout.path, repository.path]).notes;
  } catch (error) {
    // A repository that cannot be written takes no commits either.
    if (!['EROFS', 'EACCES', 'EPERM'].includes(errorCode(error) ?? '')) throw error;
    return [];
  }
}

/** The same from inside post-checkout. An upgrade there would take away a moved hook that is about to be run. */
export function prepareNewWorktree(root: Root, cwd: string): string[] {
  const commonDir = findCheckout(cwd)?.commonDir;
  const canPrepare = commonDir && !runsMovedHook(join(defaultHooksFolder(commonDir), 'post-checkout'));
  return canPrepare ? prepareCheckout(root, cwd) : [];
}
