import { execa } from 'execa';
import { isFolder } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';

/** Inside a git hook these name the hook's repository, and would win over the folder that we ask about. */
export const WITHOUT_HOOK_VARIABLES: Record<string, undefined> = Object.fromEntries(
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

export interface GitOptions {
  input?: string;
  env?: Record<string, string | undefined>;
  /** Exit statuses other than 0 that are an answer, not a failure. */
  accept?: number[];
}

/** Runs git in a folder. Its output is given whole, final newline included. */
export async function git(
  cwd: string,
  args: string[],
  { input = '', env, accept = [] }: GitOptions = {},
): Promise<{ status: number; stdout: string }> {
  const result = await execa('git', args, {
    cwd,
    input,
    env: { ...WITHOUT_HOOK_VARIABLES, GIT_OPTIONAL_LOCKS: '0', ...env },
    reject: false,
    stripFinalNewline: false,
  });
  const { exitCode: status, stdout } = result;
  if (status !== undefined && (status === 0 || accept.includes(status))) return { status, stdout };
  if (result.code === 'ENOENT') {
    throw new Refusal(
      isFolder(cwd) ? 'git is not on PATH. Install it, or add it.' : `${cwd} does not exist.`,
    );
  }
  throw new Refusal(`git ${args[0]} failed in ${cwd}: ${result.stderr.trim() || result.shortMessage}`);
}

/** Whether git ignores a path, given relative to its checkout. A tracked file is never ignored. */
export async function isIgnored(checkout: string, relativePath: string): Promise<boolean> {
  // 128 is git's answer for a path inside a submodule.
  const { status } = await git(checkout, ['check-ignore', '--quiet', '--', `./${relativePath}`], {
    accept: [1, 128],
  });
  return status === 0;
}
