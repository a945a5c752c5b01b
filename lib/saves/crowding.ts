// Where there are too many files, most are of one kind in a few folders: packages, build output or a cache.
import { upwards } from './making/dangers.ts';

interface Placed {
  path: string;
  kind: string;
}

/** The folders that a file is counted in. The top counts only the files that lie directly in it. */
function groupsOf({ path, kind }: Placed): string[] {
  const folders = [...upwards(path)].slice(1);
  return (folders.length > 1 ? folders.slice(0, -1) : folders).map((folder) => `${kind} ${folder}`);
}

/** Sorts by rank, and within a rank puts first the files that have the fewest of their kind around them. */
export function leastCrowdedFirst<T extends Placed>(files: T[], rankOf: (file: T) => number): T[] {
  const counts = new Map<string, number>();
  for (const file of files)
    for (const group of groupsOf(file)) counts.set(group, (counts.get(group) ?? 0) + 1);
  const crowdOf = (file: T): number =>
    groupsOf(file).reduce((sum, group) => sum + (counts.get(group) ?? 0), 0);
  return files
    .map((file) => ({ file, rank: rankOf(file), crowd: crowdOf(file) }))
    .sort((one, other) => one.rank - other.rank || one.crowd - other.crowd)
    .map(({ file }) => file);
}
