// How a server's command line, as written for the workspace, reads for another checkout.
import { delimiter, isAbsolute, join, relative, resolve } from 'node:path';
import { type Checkout, findCheckout } from '../../checkout/checkout.ts';
import { gitTextAsync, isIgnored, placeAt } from '../../checkout/git.ts';
import { contains } from '../../paths/containment.ts';
import { expandHome } from '../../routing/path-arguments.ts';
import { projectCheckout } from '../../routing/project-checkout.ts';
import type { Environment } from '../../system/environment.ts';
import { exists, isFolder, realPath } from '../../system/files.ts';

export interface ServerLaunch {
  command: string;
  args: string[];
  cwd: string;
  env: Environment;
}

export interface ServerCommand extends ServerLaunch {
  /** The checkout that holds `cwd`. Undefined outside a repository. */
  workspace: Checkout | undefined;
  /** Real paths that never follow a call. */
  keep: string[];
}

const PLACEHOLDER = '{root}';
const FLAG = /^--?[\w.-]+=/;
/** After these a plain word names a script or a module, as in `npm run build`, whatever folders there are. */
const BEFORE_A_NAME = ['run', 'run-script', 'exec', '-m'];

/** A path, alone or in the URL of a database. */
const DATA_PATH = /^((?:sqlite[\w+]*|duckdb):\/{0,3}|file:|)([^?]*)(\?.*)?$/;

/** Asks the nearest repository, which may be a submodule. */
async function isTrackedFolder(server: ServerCommand, path: string): Promise<boolean> {
  const nearest = findCheckout(path)?.path;
  if (nearest === undefined || !isFolder(path)) return false;
  if (nearest === path) return true;
  const args = ['--literal-pathspecs', 'ls-files', '--', relative(nearest, path)];
  return (await gitTextAsync(placeAt(server, nearest), args)) !== '';
}

/** Where a word leads, if it can be a path at all. */
function placeOf(word: string, { cwd, env }: ServerCommand): string | undefined {
  if (word === '' || word.startsWith('-') || word.includes('://')) return undefined;
  try {
    const path = realPath(resolve(cwd, expandHome(word, env.HOME)));
    // Throws for a word that is too long to be a name.
    exists(path);
    return path;
  } catch {
    return undefined;
  }
}

/** A server's data file may not have been made yet. */
async function namesSomething(
  server: ServerCommand,
  word: string,
  path: string,
  holder: Checkout | undefined,
): Promise<boolean> {
  if (exists(path) || /^\.\.?\//.test(word)) return true;
  return (
    holder !== undefined &&
    /[./]/.test(word) &&
    isIgnored(placeAt(server, holder.path), relative(holder.path, path))
  );
}

async function followWord(
  word: string,
  server: ServerCommand,
  checkout: string,
  cwd: string,
): Promise<string> {
  const path = placeOf(word, server);
  if (path === undefined || !server.workspace) return word;
  const typed = expandHome(word, server.env.HOME);
  const holder = projectCheckout(server.workspace, path);
  const isHome = checkout === server.workspace.path;
  if (isHome && (holder?.path === checkout || server.workspace.kind === 'bare')) return word;

  const isKept = server.keep.some((kept) => contains(kept, path));
  // A workspace that has been removed can no longer say what it tracked, so the call's checkout is asked.
  const isLost = contains(server.workspace.path, path) && !isFolder(server.workspace.path);
  const top = isLost || path === server.workspace.path ? server.workspace.path : holder?.path;
  const followed = join(checkout, relative(top ?? path, path));
  if (
    !isKept &&
    top !== undefined &&
    (path === top || (await isTrackedFolder(server, isLost ? followed : path)))
  ) {
    // A subcommand may happen to share a folder's name, so a word that already leads there stays a word.
    return resolve(cwd, typed) === followed ? word : followed;
  }
  if (isHome || isAbsolute(typed)) return word;
  const stays = server.keep.includes(path) || (await namesSomething(server, word, path, holder));
  return stays ? resolve(server.cwd, word) : word;
}

/** A relative path to what only the workspace has. In `checkout` the server would fail, or start an empty database. */
function pinData(text: string, server: ServerCommand, checkout: string): string {
  const [, scheme = '', word = '', query = ''] = DATA_PATH.exec(text) ?? [];
  const path = /[./]/.test(word) && !/^[/~]/.test(word) ? placeOf(word, server) : undefined;
  const isOnlyThere = path !== undefined && exists(path) && !exists(resolve(checkout, word));
  return isOnlyThere ? scheme + resolve(server.cwd, word) + query : text;
}

/** The value of a variable for a server whose cwd has changed. */
function pinVariable(name: string, value: string, server: ServerCommand, checkout: string): string {
  if (name === 'PATH') {
    const folders = value.split(delimiter);
    return folders
      .map((folder) => (isAbsolute(folder) ? folder : resolve(server.cwd, folder)))
      .join(delimiter);
  }
  const isKept = server.keep.length > 0 && server.keep.includes(placeOf(value, server) ?? '');
  return isKept ? resolve(server.cwd, expandHome(value, server.env.HOME)) : pinData(value, server, checkout);
}

/** Whether a server is told on its command line which checkout to work in. */
export const isGivenCheckout = (server: ServerCommand): boolean =>
  server.args.some(
    (word) =>
      word.includes(PLACEHOLDER) ||
      [server.cwd, server.workspace?.path].includes(placeOf(word.replace(FLAG, ''), server) ?? ''),
  );

export async function launchFor(server: ServerCommand, checkout: string): Promise<ServerLaunch> {
  const isHome = checkout === (server.workspace?.path ?? server.cwd);
  const cwd = isHome ? server.cwd : checkout;
  const fill = (text: string): string => text.split(PLACEHOLDER).join(checkout);

  const args = server.args.map(async (argument, index) => {
    if (argument.includes(PLACEHOLDER)) return fill(argument);
    if (BEFORE_A_NAME.includes(server.args[index - 1] ?? '') && !/[./]/.test(argument)) return argument;
    const flag = FLAG.exec(argument)?.[0] ?? '';
    const word = argument.slice(flag.length);
    const isUrl = !isHome && Boolean(DATA_PATH.exec(word)?.[1]);
    return flag + (isUrl ? pinData(word, server, checkout) : await followWord(word, server, checkout, cwd));
  });
  const variables = Object.entries(server.env).map(([name, value]): [string, string | undefined] => [
    name,
    value && (isHome ? fill(value) : pinVariable(name, fill(value), server, checkout)),
  ]);
  return {
    command: server.command.includes('/') ? resolve(server.cwd, server.command) : server.command,
    args: await Promise.all(args),
    cwd,
    env: { ...Object.fromEntries(variables), ...(!isHome && { PWD: cwd }) },
  };
}
