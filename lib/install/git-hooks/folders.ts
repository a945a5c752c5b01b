// Claude Code's sandbox keeps `.git/hooks` and `.git/config` read-only, so that a command cannot leave code for git
// to run outside it. The rest of `.git` is writable, so nothing that git runs or reads as config may lie there.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type Root, statePath } from '../../store/root.ts';
import { realPath } from '../../system/files.ts';

export const defaultHooksFolder = (commonDir: string): string => join(commonDir, 'hooks');

/** A symlink may lead to a folder that is tracked, or that serves other repositories too. */
export const ownsHooksFolder = (commonDir: string): boolean =>
  realPath(defaultHooksFolder(commonDir)) === defaultHooksFolder(commonDir);

/** Where a repository's scripts lie if its hooks folder is not its own. */
export const scriptsInRoot = (root: Root, commonDir: string): string =>
  statePath(root, 'git-hooks', createHash('sha256').update(commonDir).digest('hex').slice(0, 16));

/** The folder of the dispatcher, and of the hooks to which git may be redirected. */
export const scriptsFolder = (root: Root, commonDir: string): string =>
  join(
    ownsHooksFolder(commonDir) ? defaultHooksFolder(commonDir) : scriptsInRoot(root, commonDir),
    'rootbound',
  );

export const dispatcherFile = (root: Root, commonDir: string): string =>
  join(scriptsFolder(root, commonDir), 'git-hook');

export const redirectFolder = (root: Root, commonDir: string): string =>
  join(scriptsFolder(root, commonDir), 'hooks');
