// Projects come and go at one path. Which of them had it when?
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Session } from '../../agents/contract/sessions.ts';
import { contains } from '../../paths/containment.ts';
import type { RegisteredProject, Registry } from '../../store/registry.ts';
import { isFolder, namesIn } from '../../system/files.ts';
import { folderIdentity, isSameFolder } from '../../system/folder-identity.ts';
import { errorCode } from '../../system/refusal.ts';
import { isRemainsOfWorktree } from '../remains.ts';

/** A session began no earlier than this. A file that was copied is born anew, and keeps its other time. */
export const startedMs = ({ transcript, modifiedMs }: Session): number =>
  Math.min(statSync(transcript, { throwIfNoEntry: false })?.birthtimeMs || modifiedMs, modifiedMs);

/** A rename sets a folder's time of change, so each of these was where it is now by then. */
export const inPlaceByMs = (...folders: string[]): number =>
  Math.min(...folders.map((folder) => statSync(folder).ctimeMs));

/** Whether another folder has come to the path that the one at `to` has left. */
export const hasNewcomer = (from: string, to: string): boolean =>
  isFolder(from) && isFolder(to) && !isSameFolder(folderIdentity(from), to);

/** One that may not be listed or entered is not the folder that is looked for. */
function unlessDenied<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (['EACCES', 'EPERM', 'ELOOP'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/**
 * The project that is registered at `path` and has moved on without a carry, with its folder now. It is looked for
 * at `hint`, beside `path`, and where hooks have seen it since.
 */
export function predecessorAt(
  registry: Registry,
  path: string,
  hint: string[],
): { entry: RegisteredProject; path: string } | undefined {
  for (const entry of registry.projects.filter((each) => each.path === path && !isSameFolder(each, path))) {
    const siblings = (unlessDenied(() => namesIn(dirname(path))) ?? []).map((name) =>
      join(dirname(path), name),
    );
    const seen = registry.projects.flatMap((other) => (other.inode === entry.inode ? [other.path] : []));
    const now = [...hint, ...seen, ...siblings].find((folder) =>
      unlessDenied(() => isSameFolder(entry, folder)),
    );
    if (now !== undefined) return { entry, path: now };
  }
  return undefined;
}

/** The folder between a removed worktree's path and `cwd` that has since been taken for other work, if one has. */
export function otherWorkIn(
  worktree: string,
  cwd: string,
  registry: Registry,
  sessions: Session[],
): string | undefined {
  for (let folder = cwd; folder !== worktree && contains(worktree, folder); folder = dirname(folder)) {
    const isOthers = isFolder(folder)
      ? !isRemainsOfWorktree(folder, registry, sessions)
      : registry.projects.some(({ path, id }) => path === folder && id !== undefined);
    if (isOthers) return folder;
  }
  return undefined;
}
