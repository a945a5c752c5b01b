import { join } from 'node:path';
import { findCheckout, impersonatedBy } from '../../checkout/checkout.ts';
import { repositoryOf } from '../../checkout/project.ts';
import { rootStanding } from '../../store/root-mark.ts';
import type { Root } from '../../store/root.ts';
import { exists, isFolder } from '../../system/files.ts';
import { errorCode } from '../../system/refusal.ts';
import { hookLauncherPath } from '../launchers.ts';
import { hasBlock } from './block.ts';
import { joinHooks } from './join.ts';
import { findLayout } from './layout.ts';
import { readRecord } from './record.ts';

/**
 * Repairs the git hooks of the repository at `cwd`, and makes them run in that checkout. It acts only where
 * `init` has been run, or where the team's tracked hooks call rootbound.
 */
export function prepareCheckout(root: Root, cwd: string): void {
  const checkout = cwd.startsWith('/') && isFolder(cwd) ? findCheckout(cwd) : undefined;
  if (!checkout || impersonatedBy(checkout) !== undefined) return;
  const record = readRecord(checkout.commonDir);
  if (!record && !hasBlock(join(checkout.path, '.husky', 'pre-commit'))) return;
  if (!exists(hookLauncherPath(root)) || rootStanding(root).kind === 'copy') return;
  const repository = repositoryOf(checkout);
  const layout = findLayout(root, repository);
  if (!record && layout.kind !== 'husky') return;
  const owner = record && isFolder(record.root) ? record.root : root.path;
  const wanted = { root: owner, shared: record?.shared ?? false };
  try {
    // The main checkout's post-checkout is the one that prepares most new worktrees.
    joinHooks(root, repository, layout, wanted, [checkout.path, repository.path]);
  } catch (error) {
    // A repository that cannot be written takes no commits either.
    if (!['EROFS', 'EACCES', 'EPERM'].includes(errorCode(error) ?? '')) throw error;
  }
}
