import { shellFilters } from '../ledger/shell-rules.ts';
import { type Config, readConfig } from '../store/config.ts';
import { readRegistry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { isFolder } from '../system/files.ts';

function configIfReadable(root: Root, folder: string): Config[] {
  try {
    return isFolder(folder) ? [readConfig(root, folder)] : [];
  } catch {
    // That project's own hooks and `status` report it.
    return [];
  }
}

/** The settings serve every project, so they hold the shell filters of all that this root knows. */
export const wantedFilters = (root: Root, cwd: string): string[] =>
  shellFilters(
    readConfig(root),
    readConfig(root, cwd),
    ...readRegistry(root).projects.flatMap(({ path }) => configIfReadable(root, path)),
  );
