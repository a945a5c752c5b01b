// The one way to run git. It starts git directly: loading execa would cost each git hook nearly one more Node start.
import { execFile, spawn, spawnSync } from 'node:child_process';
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
  timeoutMs?: number | undefined;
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

const spawnOptions = ({ cwd, env }: GitPlace, { stopAfter = Infinity, timeoutMs }: GitOptions) => ({
  cwd,
  timeout: timeoutMs,
  env: { ...env, GIT_OPTIONAL_LOCKS: '0' },
  maxBuffer: stopAfter,
});

function failureOf({ cwd }: GitPlace, args: string[], exit: Omit<GitExit, 'stdout'>): Refusal {
  const { status, signal, stderr, error } = exit;
  if (errorCode(error) === 'ENOENT')
    return new Refusal(
      isFolder(cwd) ? 'git is not on PATH. Install it, or add it.' : `${cwd} does not exist.`,
    );
  const cause = stderr?.toString().trim() || error?.message || signal || `status ${status}`;
  return new Refusal(`git ${args[0]} failed in ${cwd}: ${cause}`);
}

function outputOf(place: GitPlace, args: string[], { accept = [] }: GitOptions, exit: GitExit): Buffer {
  const { status, stdout, error } = exit;
  if (errorCode(error) === 'ENOBUFS' || status === 0 || accept.includes(status ?? -1)) return stdout;
  throw failureOf(place, args, exit);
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

interface RecordOptions {
  /** What ends a record. */
  end?: '\0' | '\n';
  input?: string;
  /** Exit statuses other than 0 that are an answer. */
  accept?: number[];
  signal?: AbortSignal | undefined;
}

function withSettings({ cwd, env }: GitPlace, settings: [key: string, value: string][]): GitPlace {
  // Unlike `-c`, these variables take a key that has `=` in it.
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  const count = String(first + settings.length);
  return { cwd, env: { ...env, ...(Object.fromEntries(variables) as Environment), GIT_CONFIG_COUNT: count } };
}

/** A place in which git fetches nothing and starts no file monitor. */
export function readingAt(caller: { env: Environment }, folder: string): GitPlace {
  const env = { ...caller.env, GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
  return withSettings(placeAt({ env }, folder), [['core.fsmonitor', '']]);
}

/** Hands each record of a long answer to `take` as it comes, as latin1 text, in which a name keeps its bytes. */
export function eachRecord(
  place: GitPlace,
  args: string[],
  take: (record: string) => void,
  { end = '\0', input = '', accept = [], signal }: RecordOptions = {},
): Promise<void> {
  return new Promise((resolve, reject) => {
    const child = spawn('git', args, { ...spawnOptions(place, {}), signal, killSignal: 'SIGKILL' });
    let [rest, complaint] = ['', ''];
    child.stdout.setEncoding('latin1').on('data', (chunk: string) => {
      const records = (rest + chunk).split(end);
      rest = records.pop() ?? '';
      for (const record of records) take(record);
    });
    child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-500)));
    // git may end before it has read its input, and its status then says why.
    child.stdin.on('error', () => {}).end(input);
    const stop = (status: number | null, error?: Error): void => {
      if (status === 0 || accept.includes(status ?? -1)) return resolve();
      const exit = { status, signal: child.signalCode, stderr: Buffer.from(complaint), error };
      reject(failureOf(place, args, exit));
    };
    child.on('error', (error) => stop(null, error)).on('close', (status) => stop(status));
  });
}

export async function gitRecords(
  place: GitPlace,
  args: string[],
  options?: RecordOptions,
): Promise<string[]> {
  const records: string[] = [];
  await eachRecord(place, args, (record) => records.push(record), options);
  return records;
}

export const gitLines = (place: GitPlace, args: string[], options?: RecordOptions): Promise<string[]> =>
  gitRecords(place, args, { ...options, end: '\n' });

/** `git status` would run a clean filter on each file whose time has changed. Git LFS's writes to the repository. */
export function withoutFilters(place: GitPlace, timeoutMs?: number): GitPlace {
  const args = [
    'config',
    '-z',
    '--name-only',
    '--get-regexp',
    String.raw`^filter\..*\.(clean|process|required)$`,
  ];
  const keys = gitText(place, args, { accept: [1], timeoutMs })
    .split('\0')
    .slice(0, -1);
  return withSettings(
    place,
    keys.map((key) => [key, '']),
  );
}

/** The commit that a name stands for, if there is one. */
export async function commitNamed(place: GitPlace, name: string): Promise<string | undefined> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`];
  return (await gitLines(place, args, { accept: [1, 128] }))[0];
}
