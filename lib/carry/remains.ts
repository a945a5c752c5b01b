import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../agents/contract/sessions.ts';
import { contains } from '../paths/containment.ts';
import type { Registry } from '../store/registry.ts';
import { exists, isFolder } from '../system/files.ts';
import { folderIdentity, isSameFolder } from '../system/folder-identity.ts';

/** The worktree that a client made for a session, going by the path alone. */
export const clientWorktreeOf = (cwd: string): string | undefined =>
  /^.*\/\.claude\/worktrees\/[^/]+/.exec(cwd)?.[0];

/**
 * Whether a folder that was a worktree holds only what tools have put there since, such as a cache. One that a
 * person has taken for other work has files at its top, and a session from after it was made.
 */
export function isRemainsOfWorktree(folder: string, registry: Registry, sessions: Session[]): boolean {
  if (!isFolder(folder) || exists(join(folder, '.git'))) return false;
  if (registry.projects.some((entry) => entry.path === folder && isSameFolder(entry, folder))) return false;
  const hasFiles = readdirSync(folder, { withFileTypes: true }).some(
    (entry) => entry.isFile() && !entry.name.startsWith('.'),
  );
  const madeMs = Number(folderIdentity(folder).born) / 1e6;
  return (
    !hasFiles || !sessions.some(({ cwd = '', modifiedMs }) => contains(folder, cwd) && modifiedMs > madeMs)
  );
}
