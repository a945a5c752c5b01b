import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { typedPath } from '../paths/containment.ts';
import type { Environment } from '../system/environment.ts';
import { realPath } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';

/** A folder that holds transcripts and rootbound's state, with the environment in which it was chosen. */
export interface Root {
  readonly path: string;
  readonly env: Environment;
}

export interface RootOptions {
  /** Usually `process.env`. The library never reads that by itself. */
  env: Environment;
  path?: string | undefined;
}

export function homeFolder(env: Environment): string {
  if (!env.HOME) throw new Refusal('HOME is not set, so the home folder is unknown. Set it, or pass --root.');
  return env.HOME;
}

/** The real path of a folder that a variable or a flag names. */
export const namedFolder = (typed: string, env: Environment): string =>
  realPath(typedPath(typed, '.', typed.startsWith('~') ? homeFolder(env) : ''));

/** The config folder that Claude Code would use in this environment. */
export function clientFolder(env: Environment): string | undefined {
  const typed = env.CLAUDE_CONFIG_DIR || (env.HOME && '~/.claude');
  return typed ? namedFolder(typed, env) : undefined;
}

/** Chooses the root: `path`, else ROOTBOUND_ROOT, else Claude Code's config folder. It writes nothing. */
export function openRoot({ env, path }: RootOptions): Root {
  if (process.platform === 'win32')
    throw new Refusal(
      'rootbound does not run on native Windows, and has changed nothing. Run it, and your agent, in WSL: https://learn.microsoft.com/windows/wsl/install',
    );
  return { path: namedFolder(path || env.ROOTBOUND_ROOT || env.CLAUDE_CONFIG_DIR || '~/.claude', env), env };
}

/** A path in the root's own folder for rootbound's state. */
export const statePath = (root: Pick<Root, 'path'>, ...names: string[]): string =>
  join(root.path, 'rootbound', ...names);

const SIGNS_OF_A_STORE = ['projects', 'settings.json', '.claude.json', 'registry.json'];

/** Claude Code's folder for this root: the root itself, unless that holds nothing but rootbound's state. */
export function claudeFolder(root: Root): string {
  if (SIGNS_OF_A_STORE.some((name) => existsSync(join(root.path, name)))) return root.path;
  return clientFolder(root.env) ?? root.path;
}
