// With reftable, HEAD and its like are no files, so git is asked for them.
import { join } from 'node:path';
import { childProcess } from '../system/programs.ts';
import { readGitFile } from './pointers.ts';

/** Each answer holds until the list of tables changes. */
const answers = new Map<string, { tables: string; answer: string | undefined }>();

/** Undefined if git has no answer, or the repository keeps its refs in files. */
function askGit(gitDir: string, ...question: string[]): string | undefined {
  const tables = readGitFile(join(gitDir, 'reftable/tables.list'));
  if (tables === undefined) return undefined;
  const args = [`--git-dir=${gitDir}`, ...question];
  const key = args.join('\0');
  if (answers.get(key)?.tables !== tables) {
    // It inherits our environment: only the git on the user's PATH is sure to be new enough.
    const { status, stdout } = childProcess().spawnSync('git', args, { cwd: gitDir, encoding: 'utf8' });
    answers.set(key, { tables, answer: status === 0 ? stdout.trimEnd() : undefined });
  }
  return answers.get(key)?.answer;
}

/** The ref that `HEAD` names unless it is detached, or the commit of a ref such as `CHERRY_PICK_HEAD`. */
export function readRootRef(gitDir: string, name: string): { target: string } | undefined {
  const target = askGit(
    gitDir,
    ...(name === 'HEAD' ? ['symbolic-ref'] : ['rev-parse', '--verify']),
    '--quiet',
    name,
  );
  return target === undefined ? undefined : { target };
}
