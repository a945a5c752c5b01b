// Which test files `--quick` runs. Each folder of test/ gets a share of the time by its number of files, and spends
// it on its quickest.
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
      const folder = folderOf(file);
      const seconds = (spentBy.get(folder) ?? 0) + secondsOf(file);
      spentBy.set(folder, seconds);
      return { file, share: seconds / files.filter((other) => folderOf(other) === folder).length };
    })
    .sort((a, b) => a.share - b.share);
  let spent = 0;
  return queue.map(({ file }) => file).filter((file) => (spent += secondsOf(file)) <= BUDGET_SECONDS);
}
