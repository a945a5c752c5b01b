import { join } from 'node:path';
import * as v from 'valibot';
import { findCheckout } from '../checkout/checkout.ts';
import { repositoryOf } from '../checkout/project.ts';
import { readJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { parseWith } from '../formats/schema.ts';
import { exists } from '../system/files.ts';
import { LIMITS } from '../system/limits.ts';
import { type Root, statePath } from './root.ts';

export const PROJECT_CONFIG = '.rootbound.json';

/** docs/configuration.md explains each setting. None of them names a program to run. */
export interface Config {
  editGuard: { mode: 'deny' | 'ask' | 'off'; allow: string[]; shell: boolean };
  /** With no `commands`, the ledger's own list applies. */
  once: { tools: string[]; commands?: string[] };
  carry: { removedWorktrees: boolean };
  commits: { allow: string[]; trailer: boolean };
}

const words = v.exactOptional(v.array(v.pipe(v.string(), v.nonEmpty())));
const flag = v.exactOptional(v.boolean());

const configFile = v.strictObject({
  version: v.exactOptional(v.literal(1)),
  editGuard: v.exactOptional(
    v.strictObject({ mode: v.exactOptional(v.picklist(['deny', 'ask', 'off'])), allow: words, shell: flag }),
  ),
  once: v.exactOptional(v.strictObject({ tools: words, commands: words })),
  carry: v.exactOptional(v.strictObject({ removedWorktrees: flag })),
  commits: v.exactOptional(v.strictObject({ allow: words, trailer: flag })),
});

type ConfigFile = v.InferOutput<typeof configFile>;

/** Checks the parsed content of `config.json` or `.rootbound.json`. */
export function parseConfigFile(stored: Record<string, unknown>, file: string): ConfigFile {
  refuseNewerVersion(stored.version, 1, file);
  return parseWith(configFile, stored, file);
}

const readConfigFile = (file: string): ConfigFile =>
  parseConfigFile(readJsonObject(file, LIMITS.configFile) ?? {}, file);

/** The root's settings, overridden key by key by those of the project that `folder` is in. */
export function readConfig(root: Root, folder?: string): Config {
  if (folder === undefined) return withOverrides(root, {});
  const checkout = findCheckout(folder);
  return readConfigAt(root, checkout?.path ?? folder, checkout && repositoryOf(checkout).path);
}

/** The same from a checkout's top. Its own file counts, else main's, since an untracked one is in no worktree. */
export function readConfigAt(root: Root, top: string, main = top): Config {
  const own = join(top, PROJECT_CONFIG);
  return withOverrides(root, readConfigFile(exists(own) ? own : join(main, PROJECT_CONFIG)));
}

function withOverrides(root: Root, project: ConfigFile): Config {
  const user = readConfigFile(statePath(root, 'config.json'));
  return {
    editGuard: { mode: 'deny', allow: [], shell: true, ...user.editGuard, ...project.editGuard },
    once: { tools: [], ...user.once, ...project.once },
    carry: { removedWorktrees: true, ...user.carry, ...project.carry },
    commits: { allow: [], trailer: false, ...user.commits, ...project.commits },
  };
}
