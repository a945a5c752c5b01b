// The commits that are about to lose their names. Git keeps such a commit for about two weeks.
import { gitLines, type GitPlace } from '../../checkout/git.ts';
import { isSameBranch } from '../../checkout/project.ts';
import type { Dropped } from '../store.ts';

const MOST_RECORDED = 100;

async function named(place: GitPlace, kind: Dropped['kind'], args: string[]): Promise<Dropped[]> {
  const lines = await gitLines(place, args, { accept: [128] });
  return lines.map((line) => {
    const [commit = '', ...words] = Buffer.from(line, 'latin1').toString().split(' ');
    return { kind, name: words.join(' '), commit };
  });
}

/** With no name it could be any. */
export async function droppedBranch(
  place: GitPlace,
  commonDir: string,
  name: string | undefined,
): Promise<Dropped[]> {
  const format = '--format=%(objectname) %(refname:lstrip=2)';
  const branches = await named(place, 'branch', [
    'for-each-ref',
    '--sort=-committerdate',
    format,
    'refs/heads',
  ]);
  return branches
    .filter((branch) => isSameBranch(commonDir, branch.name, name ?? branch.name))
    .slice(0, MOST_RECORDED);
}

/** `entry` is as typed, such as `1` or `stash@{1}`. With none it could be any. */
export async function droppedStashes(place: GitPlace, entry: string | undefined): Promise<Dropped[]> {
  const entries = await named(place, 'stash', [
    'log',
    '-g',
    '--no-show-signature',
    '--format=%H %gs',
    'refs/stash',
    '--',
  ]);
  const index = /^(?:stash@\{)?(\d+)\}?$/.exec(entry ?? '')?.[1];
  return index === undefined
    ? entries.slice(0, MOST_RECORDED)
    : entries.slice(Number(index), Number(index) + 1);
}
