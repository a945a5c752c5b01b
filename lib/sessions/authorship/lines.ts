// Comparing texts line by line.

/** `length` equal lines, from `a` in the first text and `b` in the second. */
export interface Run {
  a: number;
  b: number;
  length: number;
}

/** A line that occurs more often than this starts no run, which keeps the comparison linear. */
const MAX_REPEATS = 50;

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

/** For each line of `after`, whether it is new; and the lines of `before` that are gone. A moved line is neither. */
export function diffLines(before: string[], after: string[]): { added: boolean[]; removed: string[] } {
  const [gone, added] = [before.map(() => true), after.map(() => true)];
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const middle = commonRuns(before.slice(head, before.length - tail), after.slice(head, after.length - tail));
  const runs = [
    { a: 0, b: 0, length: head },
    { a: before.length - tail, b: after.length - tail, length: tail },
    ...middle
      .sort((x, y) => y.length - x.length)
      .map(({ a, b, length }) => ({ a: a + head, b: b + head, length })),
  ];
  for (const { a, b, length } of runs) {
    for (let step = 0; step < length; step++) {
      if (gone[a + step] && added[b + step]) gone[a + step] = added[b + step] = false;
    }
  }
  return { added, removed: before.filter((_, index) => gone[index]) };
}
