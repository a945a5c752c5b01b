import type { Root } from '../../store/root.ts';
import { locate, readHistory, savedAround } from '../history.ts';
import { withStore } from '../store.ts';
import { describeRestored } from './report.ts';
import { restore } from './restore.ts';

/**
 * Makes the removed worktree whose top was the real path `path` again, with its files, and says in lines what was done.
 * Undefined if no save point knows such a worktree.
 */
export const restoreSavedWorktree = (
  root: Root,
  path: string,
  dryRun = false,
): Promise<string[] | undefined> =>
  withStore(root, async (store) => {
    const { saved, inner } = locate(await savedAround(store, path), path) ?? {};
    if (!saved?.repository || saved.checkout || inner !== '') return undefined;
    const restored = await restore(store, { history: readHistory(store, saved), paths: [], dryRun });
    return [...describeRestored(root, restored, dryRun), ...restored.warnings];
  });
