// What else a project has lost, which a plain restore of one checkout does not bring back.
import { commitNamed, gitLines, readingAt } from '../../checkout/git.ts';
import { suggest } from '../../store/suggest.ts';
import { plural, shellCommand } from '../../system/text.ts';
import type { SavedCheckout } from '../checkouts.ts';
import { describeTime } from '../describe.ts';
import { findLosses } from '../discarded.ts';
import { droppedAt, type History, readHistory } from '../history.ts';
import type { Dropped, Store } from '../store.ts';

const MOST_HINTS = 5;

export const commandToFind = (folder: string, { kind, name, commit }: Dropped): string =>
  shellCommand([
    'git',
    '-C',
    folder,
    ...(kind === 'stash' ? ['stash', 'apply', commit] : ['branch', `${name}-${commit.slice(0, 7)}`, commit]),
  ]);

/** The dropped stash entries and branches that git still has, and that no ref leads to. */
export async function describeDropped(store: Store, { points, checkout }: History): Promise<string[]> {
  if (!checkout) return [];
  const place = readingAt(store.root, checkout.path);
  const dropped = new Map(
    points.flatMap((point) => droppedAt(point).map((one) => [one.commit, { ...one, point }] as const)),
  );
  const stashes =
    dropped.size > 0 ? await gitLines(place, ['rev-list', '-g', 'refs/stash', '--'], { accept: [128] }) : [];
  const lines: string[] = [];
  for (const one of [...dropped.values()].slice(0, MOST_HINTS)) {
    if (stashes.includes(one.commit) || !(await commitNamed(place, one.commit))) continue;
    if ((await gitLines(place, ['rev-list', '-1', one.commit, '--not', '--all'])).length === 0) continue;
    const what = one.kind === 'stash' ? `The stash entry "${one.name}"` : `The branch ${one.name}`;
    lines.push(
      `${what} was dropped at ${describeTime(one.point.time)}, and git still has it:`,
      `  ${commandToFind(checkout.path, one)}`,
    );
  }
  return lines;
}

/** The other checkouts that have discarded files, those saved last first. */
export async function describeOthers(store: Store, others: SavedCheckout[]): Promise<string[]> {
  const latest = ({ rows }: SavedCheckout): number => Math.max(...rows.map((row) => row.latest ?? 0));
  const lines: string[] = [];
  for (const saved of others.toSorted((one, other) => latest(other) - latest(one))) {
    const losses = [
      ...(await findLosses(
        store,
        readHistory(store, saved),
        ({ kind }) => !!saved.checkout || kind === 'tracked' || kind === 'untracked',
      )),
    ];
    const paths = new Set(losses.flatMap(([{ path }, loss]) => (loss === 'discarded' ? path : [])));
    if (paths.size === 0) continue;
    lines.push(
      `${saved.checkout ? 'The checkout' : 'The removed worktree'} ${saved.path} has ${plural(paths.size, 'discarded file')}:`,
      `  ${suggest(store.root, 'restore', ...(saved.checkout ? ['-C'] : []), saved.path)}`,
    );
    if (lines.length >= 2 * MOST_HINTS) break;
  }
  return lines;
}
