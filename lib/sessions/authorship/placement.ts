// Finds where the lines that an edit brought are in a later version of the file. In doubt, it finds none.
import { type Hunk, pairsAround } from './hunks.ts';
import { commonRuns, keyOf, positionsOf, type Run, splitLines, weightOf } from './lines.ts';

export interface FileVersion {
  text: string;
  lines: string[];
  keys: string[];
  positions: Map<string, number[]>;
}

/** The weight from which a line is evidence with no neighbour, and that from which two lines together are. */
const DISTINCTIVE_LINE = 16;
const DISTINCTIVE_PAIR = 6;
/** The same for a line whose neighbours are gone, and which is not where the rest of its edit has it. */
const UNMISTAKABLE_LINE = 30;
/** The same for text that may be only a part of a line, and occurs once in the file. */
const DISTINCTIVE_FRAGMENT = 12;
/** How many lines may since have come between a short line and its neighbours, and how many for a distinctive one. */
const NEARBY = 3;
const FAR = 40;
/** This many telling lines in a row are evidence wherever they have been moved. */
const PASSAGE = 5;

export function fileVersion(text: string): FileVersion {
  const lines = splitLines(text);
  const keys = lines.map(keyOf);
  return { text: text.replaceAll('\r\n', '\n'), lines, keys, positions: positionsOf(keys) };
}

/** For each line of a hunk, its index in the file, if it was found. */
type Places = (number | undefined)[];

const indexesOf = ({ a, length }: Run): number[] => Array.from({ length }, (_, step) => a + step);

function evidenceOf(indexes: number[], weights: number[]): { lines: number; weight: number } {
  const telling = indexes.map((index) => weights[index] ?? 0).filter((weight) => weight > 0);
  return { lines: telling.length, weight: telling.reduce((sum, weight) => sum + weight, 0) };
}

function slackFor(telling: number, weight: number): number {
  if (weight >= (telling >= 2 ? DISTINCTIVE_PAIR : DISTINCTIVE_LINE)) return FAR;
  return weight > 0 ? NEARBY : 0;
}

/** Whether a run lies between the parts of the hunk that were found, and about where one of them has it. */
function fitsBetween(places: Places, { a, b, length }: Run, slack: number): boolean {
  const above = places.findLastIndex((place, index) => index < a && place !== undefined);
  const below = places.findIndex((place, index) => index >= a + length && place !== undefined);
  if ((places[above] ?? -1) >= b || (places[below] ?? Infinity) < b + length) return false;
  return [above, below].some((index) => Math.abs((places[index] ?? Infinity) - index - (b - a)) <= slack);
}

const follows = (first: Run, second: Run): boolean =>
  [second.a - first.a, second.b - first.b].every(
    (distance) => distance >= first.length && distance <= first.length + NEARBY,
  );

/** The least weight at which a run with this many telling lines is evidence by itself. */
function leastWeight(run: Run, telling: number, { lines, fragment, startsFile }: Hunk): number {
  if (!fragment && run.length === lines.length) return 1;
  return telling >= 2 || (startsFile && run.a === run.b) ? DISTINCTIVE_PAIR : DISTINCTIVE_LINE;
}

/** Each line of the hunk gets at most one place, the strongest runs first. A copy elsewhere is thus not its work. */
function placeLines(hunk: Hunk, weights: number[], file: FileVersion): Places {
  const runs = commonRuns(hunk.lines.map(keyOf), file.keys, file.positions)
    .map((run) => ({ ...run, ...evidenceOf(indexesOf(run), weights) }))
    .sort((x, y) => y.lines - x.lines || y.weight - x.weight || y.length - x.length);
  const rivals = positionsOf(runs.map(({ a, length }) => `${a} ${length}`));
  const unique = runs.filter(
    ({ a, length, weight }) => weight > 0 && rivals.get(`${a} ${length}`)?.length === 1,
  );
  const places: Places = weights.map(() => undefined);
  const taken = new Set<number>();
  const freeIn = (run: Run): number[] =>
    indexesOf(run).filter((index) => places[index] === undefined && !taken.has(index + run.b - run.a));
  const assign = ({ a, b }: Run, indexes: number[]): void => {
    for (const index of indexes) taken.add((places[index] = index + b - a));
  };
  /** Once a part of the hunk is found, anything short of a passage has to fit in with it. */
  const anchors = (run: Run, lines: number, weight: number): boolean =>
    taken.size === 0 &&
    (weight >= leastWeight(run, lines, hunk) ||
      unique.some(
        (other) => (follows(run, other) || follows(other, run)) && weight + other.weight >= DISTINCTIVE_PAIR,
      ));
  const accepted = runs.filter((run) => {
    const free = freeIn(run);
    if (free.length === 0) return false;
    const { lines, weight } = evidenceOf(free, weights);
    const convinces = lines >= PASSAGE || anchors(run, lines, weight);
    if (!(convinces && unique.includes(run)) && !fitsBetween(places, run, slackFor(lines, weight)))
      return false;
    // A `}` that opens a run closes what is above it, so a run from there has the first claim.
    const firstTelling = free.findIndex((index) => weights[index] !== 0);
    assign(run, free.slice(Math.max(0, firstTelling)));
    return true;
  });
  for (const run of accepted) assign(run, freeIn(run));
  return places;
}

const indentOf = (line = ''): string => /^[ \t]*(?=\S)/.exec(line)?.[0] ?? '';

/** The indexes of a hunk's lines that were found, in groups that still stand together. */
function piecesOf(places: Places): number[][] {
  const pieces: number[][] = [];
  for (const [index, place] of places.entries()) {
    if (place === undefined) continue;
    if (places[index - 1] === place - 1) pieces.at(-1)?.push(index);
    else pieces.push([index]);
  }
  return pieces;
}

/**
 * Whoever changed the file since may have brought a common line of their own, such as `}` or `return result;`. So one
 * does not count next to lines that are gone, cut off from all others, or indented otherwise than the rest of the edit.
 */
function withoutDoubtful(found: Places, { lines, added }: Hunk, file: FileVersion, isCut: boolean[]): Places {
  const twins = positionsOf(lines.map(keyOf));
  const isCommon = (index: number): boolean => {
    const key = keyOf(lines[index] ?? '');
    return weightOf(key) === 0 || [file.positions, twins].some((all) => (all.get(key)?.length ?? 0) > 1);
  };
  const isShifted = (index: number): boolean =>
    indentOf(lines[index]) !== indentOf(file.lines[found[index] ?? -1]);
  const places = found.map((place, index) => (isCut[index] ? undefined : place));
  const isGone = (index: number): boolean => index in places && places[index] === undefined && !isCut[index];
  const drop = (indexes: number[]): void => indexes.forEach((index) => (places[index] = undefined));
  const [largest = []] = piecesOf(places).sort((a, b) => b.length - a.length);
  if (!largest.some((index) => isShifted(index) && !isCommon(index)))
    drop([...lines.keys()].filter(isShifted));
  for (const piece of piecesOf(places)) if (piece.length < lines.length && piece.every(isCommon)) drop(piece);
  const endsInDoubt = (index: number, step: number): boolean => {
    const next = index + step;
    if (!added[next] || isCut[next] || places[next] === (places[index] ?? 0) + step || !isCommon(index))
      return false;
    // Lines are often put in after a `}`, which then still closes what is above it.
    return isGone(next) || weightOf(lines[index] ?? '') > 0;
  };
  drop([...lines.keys()].filter((index) => endsInDoubt(index, -1) || endsInDoubt(index, 1)));
  const pieces = piecesOf(places);
  const offsets = pieces.map(([first = 0]) => (places[first] ?? 0) - first);
  const isAdrift = ([index = 0, second]: number[], number: number): boolean =>
    second === undefined &&
    pieces.length > 1 &&
    weightOf(lines[index] ?? '') < UNMISTAKABLE_LINE &&
    [index - 1, index + 1].some((next) => added[next] && isGone(next)) &&
    ![offsets[number - 1], offsets[number + 1]].includes(offsets[number]);
  drop(pieces.filter(isAdrift).flat());
  return places;
}

const joinsWord = (left = '', right = ''): boolean => weightOf(left) > 0 && weightOf(right) > 0;

/** The lines at which a fragment starts, if it is there word for word and that is evidence. */
function fragmentStarts({ lines, fragment }: Hunk, { text }: FileVersion): number[] {
  const wanted = lines.join('\n');
  if (!fragment || weightOf(wanted) < DISTINCTIVE_FRAGMENT) return [];
  const starts: number[] = [];
  let [line, counted] = [0, 0];
  for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + wanted.length)) {
    [line, counted] = [line + text.slice(counted, at).split('\n').length - 1, at];
    if (!joinsWord(text[at - 1], wanted[0]) && !joinsWord(wanted.at(-1), text[at + wanted.length]))
      starts.push(line);
  }
  return starts.length === 1 || fragment.everywhere ? starts : [];
}

/** A `}` or a blank line counts only together with a telling line that was added with it, or else between its neighbours. */
function hasCompany(index: number, { added }: Hunk, weights: number[], places: Places): boolean {
  const offset = (places[index] ?? Number.NaN) - index;
  let isAlone = true;
  for (const step of [-1, 1]) {
    for (let other = index; added[other]; other += step) {
      if (weights[other] === 0) continue;
      if (places[other] === other + offset) return true;
      isAlone = false;
    }
  }
  return (
    isAlone && [index - 1, index + 1].every((next) => !(next in places) || places[next] === next + offset)
  );
}

/** The indexes of the file's lines that a hunk brought. */
export function linesFrom(
  hunk: Hunk,
  file: FileVersion,
  wasCut: (pair: string) => boolean = () => false,
): number[] {
  const addedIndexes = hunk.added.flatMap((isAdded, index) => (isAdded ? [index] : []));
  const starts = fragmentStarts(hunk, file);
  if (starts.length > 0) return starts.flatMap((start) => addedIndexes.map((index) => start + index));
  const weights = hunk.lines.map(weightOf);
  const isCut = hunk.lines.map((_, index) => pairsAround(hunk.lines, index).some(wasCut));
  const places = withoutDoubtful(placeLines(hunk, weights, file), hunk, file, isCut);
  return addedIndexes.flatMap((index) => {
    const place = places[index];
    return place !== undefined && hasCompany(index, hunk, weights, places) ? [place] : [];
  });
}
