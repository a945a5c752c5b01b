// Keeps a process small that reads much and holds little.

const MOST_UNCOLLECTED = 4_000_000;

let collect: (() => void) | undefined;
let uncollected = 0;

/** Trades some speed for memory, for the rest of the process. */
export function collectWith(collector: () => void): void {
  collect = collector;
}

/** Call it before a long text is read. V8 collects by small steps, which fall behind when texts have megabytes. */
export function makeRoomFor(bytes: number): void {
  uncollected += bytes;
  if (uncollected < MOST_UNCOLLECTED) return;
  uncollected = 0;
  collect?.();
}
