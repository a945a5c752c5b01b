// Comparing texts line by line.
import { diffArrays } from 'diff';

/** `length` equal lines, from `a` in the first text and `b` in the second. */
export interface Run {
  a: number;
  b: number;
  length: number;
}

/** A line that occurs more often than this starts no run, which keeps the comparison linear. */
const MAX_REPEATS = 50;

/** The time of a diff grows with the square of this. Beyond it, a line is new if the other text lacks it. */
const MAX_CHANGES = 1000;

export const splitLines = (text: string): string[] =>
  text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);

/** A line without what a formatter changes: spaces, the kind of quotes, and a final comma or semicolon. */
export const keyOf = (line: string): string =>
  line.replace(/\s+/g, '').replaceAll("'", '"').replace(/[,;]$/, '');

/** How much a line says: its number of letters and digits. That of `}` is 0. */
export const weightOf = (line: string): number => line.replace(/[^\p{L}\p{N}]+/gu, '').length;

export function positionsOf(lines: string[]): Map<string, number[]> {
  const positions = new Map<string, number[]>();
  for (const [index, line] of lines.entries()) {
    if (!positions.get(line)?.push(index)) positions.set(line, [index]);
  }
  return positions;
}

/** Every run that two texts share, at its full length. Runs may overlap. */
export function commonRuns(first: string[], second: string[], positions = positionsOf(second)): Run[] {
  const runs: Run[] = [];
  const coveredUntil = new Map<number, number>();
  for (const [seed, line] of first.entries()) {
    const twins = positions.get(line) ?? [];
    for (const twin of twins.length > MAX_REPEATS ? [] : twins) {
      const offset = twin - seed;
      if (seed < (coveredUntil.get(offset) ?? 0)) continue;
      let [start, end] = [seed, seed];
      while (start > 0 && first[start - 1] === second[start - 1 + offset]) start--;
      while (end < first.length && first[end] === second[end + offset]) end++;
      coveredUntil.set(offset, end);
      runs.push({ a: start, b: start + offset, length: end - start });
    }
  }
  return runs;
}

/** For a run of added lines, whether each is new. One that was only moved is taken out of `gone`. */
export function newAmong(run: string[], gone: Map<string, number[]>): boolean[] {
  if (gone.size === 0) return run.map(() => true);
  const isNew = run.map((line) => (weightOf(line) > 0 ? gone.get(line)?.pop() === undefined : undefined));
  // A `}` goes with the line above it, or at the start with the first below.
  let above = isNew.find((verdict) => verdict !== undefined);
  return run.map((line, index) => (above = isNew[index] ?? above) ?? gone.get(line)?.pop() === undefined);
}

/** For each line of `after`, whether it is new; and the lines of `before` that are gone. A moved line is neither. */
export function diffLines(before: string[], after: string[]): { added: boolean[]; removed: string[] } {
  const parts = diffArrays(before, after, { maxEditLength: MAX_CHANGES }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const removed = parts.flatMap((part) => (part.removed ? part.value : []));
  const gone = positionsOf(removed);
  const added = parts.flatMap(({ value, ...part }) => {
    if (part.added) return newAmong(value, gone);
    return part.removed ? [] : value.map(() => false);
  });
  return { added, removed: removed.filter((line) => gone.get(line)?.pop() !== undefined) };
}
