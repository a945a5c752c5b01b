// A stamp is what `stat` says of a file. It holds the change time, which no program can set back,
// so an edit that keeps the size and the modification time still changes it.
import { lstatSync, type Stats, statSync } from 'node:fs';

/** The stamps of a list of files, packed. One that is NaN matches nothing. */
export type Stamps = Float64Array;

const WIDTH = 4;
const QUIET = { throwIfNoEntry: false } as const;

/** File times come from a clock that ticks every few milliseconds or, on some file systems, every two seconds. */
const tickOf = ({ ctimeMs }: Stats): number => (ctimeMs % 1000 === 0 ? 2050 : 50);

/** Whether every change after `time` is sure to give the file another stamp. */
export const isSettled = (stats: Stats, time: number): boolean => stats.ctimeMs < time - tickOf(stats);

export const newStamps = (count: number): Stamps => new Float64Array(count * WIDTH).fill(NaN);

/** Undefined for whatever cannot be reached. */
export function statsOf(path: string, followLink = false): Stats | undefined {
  try {
    return followLink ? statSync(path, QUIET) : lstatSync(path, QUIET);
  } catch {
    return undefined;
  }
}

/** Stamps a file whose content is read no earlier than `time`. One that has only just changed gets no stamp. */
export function setStamp(stamps: Stamps, index: number, stats: Stats | undefined, time: number): void {
  if (!stats) stamps.fill(0, index * WIDTH, (index + 1) * WIDTH);
  else if (isSettled(stats, time))
    stamps.set([stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino], index * WIDTH);
}

/** A place of -1 gives a stamp that matches nothing. */
export function copyStamp(from: Stamps, place: number, to: Stamps, index: number): void {
  for (let field = 0; field < WIDTH; field++) to[index * WIDTH + field] = from[place * WIDTH + field] ?? NaN;
}

export function clearStamp(stamps: Stamps, index: number): void {
  stamps[index * WIDTH] = NaN;
}

export function hasStamp(stamps: Stamps, index: number, stats: Stats | undefined): boolean {
  const at = index * WIDTH;
  if (!stats) return stamps[at] === 0;
  return (
    stamps[at] === stats.ctimeMs &&
    stamps[at + 1] === stats.mtimeMs &&
    stamps[at + 2] === stats.size &&
    stamps[at + 3] === stats.ino
  );
}
