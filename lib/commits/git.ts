// Git hooks start git directly: loading execa would cost a commit nearly one more Node start per hook.
import { spawnSync } from 'node:child_process';
import type { Environment } from '../system/environment.ts';
import { isFolder } from '../system/files.ts';
import { errorCode, Refusal } from '../system/refusal.ts';

/** Where git runs. In a hook, the environment names the index that is being committed. */
export interface GitPlace {
  cwd: string;
  env: Environment;
}

interface RunOptions {
  input?: string;
  /** Exit statuses other than 0 that are an answer, not a failure. */
  accept?: number[];
  /** Stops git once it has printed about this many bytes. */
  stopAfter?: number;
  /** Settings for this one command, as `name=value`. */
  settings?: string[];
}

export function gitBytes({ cwd, env }: GitPlace, args: string[], options: RunOptions = {}): Buffer {
  const { input = '', accept = [], stopAfter = Infinity, settings = [] } = options;
  const { status, signal, stdout, stderr, error } = spawnSync(
    'git',
    [...settings.flatMap((setting) => ['-c', setting]), ...args],
    { cwd, env: { ...env, GIT_OPTIONAL_LOCKS: '0' }, input, maxBuffer: stopAfter },
  );
  if (errorCode(error) === 'ENOBUFS' || status === 0 || accept.includes(status ?? -1)) return stdout;
  if (errorCode(error) === 'ENOENT') {
    throw new Refusal(
      isFolder(cwd) ? 'git is not on PATH. Install it, or add it.' : `${cwd} does not exist.`,
    );
  }
  const cause = stderr?.toString().trim() || error?.message || signal || `status ${status}`;
  throw new Refusal(`git ${args[0]} failed in ${cwd}: ${cause}`);
}

/** What git printed, less its final newline. */
export const gitText = (place: GitPlace, args: string[], options?: RunOptions): string =>
  gitBytes(place, args, options).toString().replace(/\n$/, '');

export interface GitObject {
  id: string;
  content: Buffer;
}

/** Reads objects by any name that git knows, with one process. A name that leads nowhere gives undefined. */
export function readObjects(place: GitPlace, names: string[]): (GitObject | undefined)[] {
  const output = gitBytes(place, ['cat-file', '--batch', '--buffer'], { input: asLines(names) });
  let offset = 0;
  return names.map(() => {
    const start = output.indexOf('\n', offset) + 1;
    const [, id, size] = /^(\w+) \w+ (\d+)\n$/.exec(output.toString('latin1', offset, start)) ?? [];
    offset = id === undefined ? start : start + Number(size) + 1;
    return id === undefined ? undefined : { id, content: output.subarray(start, offset - 1) };
  });
}

export const asLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');
