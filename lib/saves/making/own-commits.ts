// What was committed in a checkout between two save points. Later a rebase, or the worktree's removal, hides that.
import { gitBytes, type GitPlace, gitText } from '../../checkout/git.ts';
import { pathFrom } from '../names.ts';

const MOST_MOVES = 200;

/** The files that commits made in this checkout have changed, since its HEAD was last at `head`. */
export function committedSince(place: GitPlace, head: string | null): Set<string> {
  const log = ['log', '-g', `-${MOST_MOVES}`, '--no-show-signature', '--format=%H %gs', 'HEAD', '--'];
  const moves = gitText(place, log, { accept: [128] })
    .split('\n')
    .map((line) => line.split(' ', 2));
  const end = head === null ? moves.length : moves.findIndex(([id]) => id === head);
  // Against the HEAD before it, an amended commit shows only what is new.
  const pairs = moves
    .slice(0, Math.max(0, end))
    .flatMap(([id, verb = ''], index) =>
      /^commit:?$/.test(verb) ? `${[id, moves[index + 1]?.[0] ?? []].flat().join(' ')}\n` : [],
    );
  if (pairs.length === 0) return new Set();
  const diff = [
    'diff-tree',
    '--stdin',
    '-r',
    '-z',
    '--root',
    '--name-only',
    '--no-renames',
    '--no-commit-id',
  ];
  const names = gitBytes(place, diff, { input: pairs.join(''), accept: [128] }).toString('latin1');
  return new Set(names.split('\0').map(pathFrom));
}
