// Which test files `--quick` runs. Each folder of test/ gets an equal share of the time, and spends it on its quickest files.
import times from '../test/times.json' with { type: 'json' };

/** About a minute on two cores. */
const BUDGET_SECONDS = 120;

/** A file that has no recorded time is new, and so most likely what is being worked on. */
const secondsOf = (file: string): number => (times as Record<string, number>)[file] ?? 0;

const folderOf = (file: string): string => file.split('/')[1] ?? '';

export function quickTests(files: string[]): string[] {
  const spentBy = new Map<string, number>();
  const queue = files
    .toSorted((a, b) => secondsOf(a) - secondsOf(b))
    .map((file) => {
      const share = (spentBy.get(folderOf(file)) ?? 0) + secondsOf(file);
      spentBy.set(folderOf(file), share);
      return { file, share };
    })
    .sort((a, b) => a.share - b.share);
  let spent = 0;
  return queue.map(({ file }) => file).filter((file) => (spent += secondsOf(file)) <= BUDGET_SECONDS);
}
