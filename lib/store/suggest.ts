import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { isFolder, realPath } from '../system/files.ts';
import { packageFolder } from '../system/package.ts';
import { unlessMissing } from '../system/refusal.ts';
import { shellCommand } from '../system/text.ts';
import { clientFolder, type Root, statePath } from './root.ts';

/** The stable launcher that `init` writes. */
export const launcherPath = (root: Root): string => statePath(root, 'bin', 'rootbound');

/** The words that start rootbound from any folder, with no help from PATH. */
export const programWords = (root: Root): string[] =>
  existsSync(launcherPath(root))
    ? [launcherPath(root)]
    : [process.execPath, join(packageFolder, 'bin', 'rootbound')];

const buildOf = (folder: string): string | undefined =>
  unlessMissing(() => readFileSync(join(folder, 'dist', 'build.json'), 'utf8'));

/** Whether the name alone starts the launcher or this very build, as after a global install, in the user's own shell. */
function isOnPath(root: Root): boolean {
  // npx and plugins put folders on PATH that such a shell does not have.
  const isLasting = (folder: string): boolean =>
    isAbsolute(folder) &&
    !folder.endsWith('/node_modules/.bin') &&
    !existsSync(join(folder, '..', '.claude-plugin'));
  const found = (root.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'rootbound'))
    .find((file) => existsSync(file) && !isFolder(file) && isLasting(dirname(file)));
  if (found === undefined) return false;
  const program = realPath(found);
  if (program === launcherPath(root)) return true;
  const build = buildOf(join(program, '..', '..'));
  return build !== undefined && build === buildOf(packageFolder);
}

/** A rootbound command that can be pasted into a shell as it is, and acts on this root. */
export function suggest(root: Root, ...args: string[]): string {
  const program = isOnPath(root) ? ['rootbound'] : programWords(root);
  const isDefault = root.path === clientFolder({ HOME: root.env.HOME });
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return shellCommand([...program, ...args.toSpliced(end, 0, ...(isDefault ? [] : ['--root', root.path]))]);
}
