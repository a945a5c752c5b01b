import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { realPath } from '../system/files.ts';
import { packageFolder } from '../system/package.ts';
import { shellCommand } from '../system/text.ts';
import { clientFolder, type Root, statePath } from './root.ts';

/** The stable launcher that `init` writes. */
export const launcherPath = (root: Root): string => statePath(root, 'bin', 'rootbound');

/** The words that start rootbound from any folder, with no help from PATH. */
export const programWords = (root: Root): string[] =>
  existsSync(launcherPath(root))
    ? [launcherPath(root)]
    : [process.execPath, join(packageFolder, 'bin', 'rootbound')];

function isLauncherOnPath(root: Root): boolean {
  // npx and plugins put folders on PATH that the user's own shell does not have, so only the launcher counts.
  const found = (root.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'rootbound'));
  return found.some((file) => existsSync(file) && realPath(file) === launcherPath(root));
}

/** A rootbound command that can be pasted into a shell as it is, and acts on this root. */
export function suggest(root: Root, ...args: string[]): string {
  const program = isLauncherOnPath(root) ? ['rootbound'] : programWords(root);
  const isDefault = root.path === clientFolder({ HOME: root.env.HOME });
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return shellCommand([...program, ...args.toSpliced(end, 0, ...(isDefault ? [] : ['--root', root.path]))]);
}
