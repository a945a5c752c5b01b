// `grep -rl WORD . | xargs sed -i` goes into nested worktrees, which git's own listings leave out.
import { spawnSync } from 'node:child_process';
import { basename, dirname, relative, resolve } from 'node:path';
import { contains } from '../../paths/containment.ts';
import type { Run } from '../../shell/effects.ts';
import { parseOptions } from '../../shell/options.ts';
import { patternMatcher } from '../../shell/patterns.ts';
import { isKnown } from '../../shell/text.ts';
import type { Root } from '../../store/root.ts';
import { realPath } from '../../system/files.ts';

const VALUED = '-e -f -m --regexp --file --include --exclude --exclude-dir';
const MATCHING =
  '-E -F -P -i -w -x -I --extended-regexp --fixed-strings --perl-regexp --ignore-case --word-regexp';
/** So that a command line stays short enough. */
const FILES_AT_ONCE = 200;

const isPlainFilter = ({ words: [, flag, text = '', ...rest] }: Run): boolean =>
  flag === '-v' && /^[\w./-]+$/.test(text) && rest.length === 0;

/** If a command lists files by one recursive grep, a function that tells which of some files it would list. */
export function searchIn(root: Root, runs: Run[]): ((files: string[]) => string[]) | undefined {
  const greps = runs.filter(({ words }) => basename(words[0] ?? '') === 'grep');
  const [search, ...others] = greps.filter((run) => !isPlainFilter(run));
  if (!search || others.length > 0 || ![search.cwd, ...search.words].every(isKnown)) return undefined;
  const options = parseOptions(search.words.slice(1), { valued: VALUED });
  const lists = options.has('-r -R --recursive') && options.has('-l --files-with-matches');
  if (!lists || options.has('-f --file -v --invert-match')) return undefined;
  const given = options.values('-e --regexp');
  const patterns = given.length > 0 ? given : options.operands.slice(0, 1);
  const named = options.operands.slice(given.length > 0 ? 0 : 1);
  const folders = (named.length > 0 ? named : ['.']).map((typed) => realPath(resolve(search.cwd, typed)));
  const skipped = options.values('--exclude-dir').map((glob) => patternMatcher(glob.replace(/\/$/, '')));
  const dropped = greps.filter(isPlainFilter).map(({ words }) => words[2] ?? '');
  const isVisited = (file: string): boolean =>
    !dropped.some((text) => `./${relative(search.cwd, file)}`.includes(text)) &&
    folders.some(
      (folder) =>
        contains(folder, file) &&
        !dirname(relative(folder, file))
          .split('/')
          .some((name) => name !== '.' && skipped.some((matches) => matches(name))),
    );
  const args = [
    ...MATCHING.split(' ').filter((flag) => options.has(flag)),
    ...['--include', '--exclude'].flatMap((flag) => options.values(flag).map((glob) => `${flag}=${glob}`)),
    ...patterns.flatMap((pattern) => ['-e', pattern]),
  ];
  return (files) => {
    const waiting = files.filter(isVisited);
    const found: string[] = [];
    while (waiting.length > 0) {
      const words = ['-l', '--null', ...args, '--', ...waiting.splice(0, FILES_AT_ONCE)];
      const { stdout, error } = spawnSync('grep', words, { env: root.env, encoding: 'utf8', timeout: 5000 });
      if (error) throw error;
      found.push(...stdout.split('\0').filter(Boolean));
    }
    return found;
  };
}
