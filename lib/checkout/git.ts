// The one way to run git. It starts git directly: loading execa would cost each git hook nearly one more Node start.
import { execFile, spawnSync } from 'node:child_process';
import type { Environment } from '../system/environment.ts';
import { isFolder } from '../system/files.ts';
import { errorCode, Refusal } from '../system/refusal.ts';

/** Where git runs. In a hook, the environment names the index that is being committed. */
export interface GitPlace {
  cwd: string;
  env: Environment;
}

/** Inside a git hook these name the hook's repository, and would win over the folder that we ask about. */
const WITHOUT_HOOK_VARIABLES: Record<string, undefined> = Object.fromEntries(
  [
    'GIT_ALTERNATE_OBJECT_DIRECTORIES',
    'GIT_COMMON_DIR',
    'GIT_DIR',
    'GIT_GRAFT_FILE',
    'GIT_IMPLICIT_WORK_TREE',
    'GIT_INDEX_FILE',
    'GIT_INTERNAL_SUPER_PREFIX',
    'GIT_OBJECT_DIRECTORY',
    'GIT_PREFIX',
    'GIT_SHALLOW_FILE',
    'GIT_WORK_TREE',
  ].map((name) => [name, undefined]),
);

/** A folder in which git answers for that folder, even if we were started by another repository's hook. */
export const placeAt = ({ env }: { env: Environment }, cwd: string): GitPlace => ({
  cwd,
  env: { ...env, ...WITHOUT_HOOK_VARIABLES },
});

interface GitOptions {
  input?: string;
  /** Exit statuses other than 0 that are an answer, not a failure. */
  accept?: number[];
  /** Stops git once it has printed about this many bytes. */
  stopAfter?: number;
  /** Settings for this one command, as `name=value`. */
  settings?: string[];
}

interface GitExit {
  status: number | null;
  signal: string | null;
  stdout: Buffer;
  stderr: Buffer | null;
  error?: Error | null;
}

const gitArguments = (args: string[], { settings = [] }: GitOptions): string[] => [
  ...settings.flatMap((setting) => ['-c', setting]),
  ...args,
];

const spawnOptions = ({ cwd, env }: GitPlace, { stopAfter = Infinity }: GitOptions) => ({
  cwd,
  env: { ...env, GIT_OPTIONAL_LOCKS: '0' },
  maxBuffer: stopAfter,
});

function outputOf({ cwd }: GitPlace, args: string[], { accept = [] }: GitOptions, exit: GitExit): Buffer {
  const { status, signal, stdout, stderr, error } = exit;
  if (errorCode(error) === 'ENOBUFS' || status === 0 || accept.includes(status ?? -1)) return stdout;
  if (errorCode(error) === 'ENOENT') {
    throw new Refusal(
      isFolder(cwd) ? 'git is not on PATH. Install it, or add it.' : `${cwd} does not exist.`,
    );
  }
  const cause = stderr?.toString().trim() || error?.message || signal || `status ${status}`;
  throw new Refusal(`git ${args[0]} failed in ${cwd}: ${cause}`);
}

export function gitBytes(place: GitPlace, args: string[], options: GitOptions = {}): Buffer {
  const input = options.input ?? '';
  const exit = spawnSync('git', gitArguments(args, options), { ...spawnOptions(place, options), input });
  return outputOf(place, args, options, exit);
}

const asText = (output: Buffer): string => output.toString().replace(/\n$/, '');

/** What git printed, less its final newline. */
export const gitText = (place: GitPlace, args: string[], options?: GitOptions): string =>
  asText(gitBytes(place, args, options));

/** The same without blocking, for a server that has other calls to answer. */
export async function gitTextAsync(
  place: GitPlace,
  args: string[],
  options: Omit<GitOptions, 'stopAfter'> = {},
): Promise<string> {
  const exit = await new Promise<GitExit>((resolve) => {
    const child = execFile(
      'git',
      gitArguments(args, options),
      { ...spawnOptions(place, options), encoding: 'buffer' },
      (error, stdout, stderr) =>
        resolve({ status: child.exitCode, signal: child.signalCode, stdout, stderr, error }),
    );
    // git may end before it has read its input, and its status then says why.
    child.stdin?.on('error', () => {}).end(options.input ?? '');
  });
  return asText(outputOf(place, args, options, exit));
}

/** Whether git ignores a path, given relative to its checkout. A tracked file is never ignored. */
export async function isIgnored(checkout: GitPlace, relativePath: string): Promise<boolean> {
  // 128 is git's answer for a path inside a submodule.
  return (
    (await gitTextAsync(checkout, ['check-ignore', '--', `./${relativePath}`], { accept: [1, 128] })) !== ''
  );
}
