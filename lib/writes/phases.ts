// A carry waits for the disk once for each phase, not for each write. After a crash any of one phase's writes may be
// in place, so they must not depend on each other: then all of them can be made again, or taken back.
import { basename, dirname } from 'node:path';
import { folded } from '../system/files.ts';
import { flush, runTogether, type Steps } from '../system/flush.ts';
import { stagingName } from './staging.ts';
import type { Write } from './write.ts';

/** For paths that have been used, the first phase in which one at, above or below them may be used again. */
class FreeFrom {
  readonly #at = new Map<string, number>();
  readonly #below = new Map<string, number>();

  firstFor(path: string): number {
    let phase = Math.max(this.#at.get(path) ?? 0, this.#below.get(path) ?? 0);
    for (const folder of foldersAbove(path)) phase = Math.max(phase, this.#at.get(folder) ?? 0);
    return phase;
  }

  hold(path: string, until: number): void {
    const raise = (map: Map<string, number>, key: string): unknown =>
      map.set(key, Math.max(until, map.get(key) ?? 0));
    raise(this.#at, path);
    for (const folder of foldersAbove(path)) raise(this.#below, folder);
  }
}

function* foldersAbove(path: string): Generator<string> {
  for (let folder = path; folder !== dirname(folder);) yield (folder = dirname(folder));
}

/** A long name is cut short for staging, so two of them can need the same one. */
const namesUsedBy = ({ paths }: Write): string[] =>
  paths
    .flatMap((path) => (basename(path).length >= 60 ? [path, stagingName(path, 'partial')] : path))
    .map(folded);

/** Sorts writes into as few phases as their paths allow. `alone` gets one to itself, between those before and after it. */
export function inPhases(writes: Write[], alone: Write | undefined): Write[][] {
  const phases: Write[][] = [];
  const [written, read] = [new FreeFrom(), new FreeFrom()];
  let floor = 0;
  for (const write of writes) {
    const [writesTo, reads] = [namesUsedBy(write), write.reads.map(folded)];
    let phase = write === alone ? phases.length : floor;
    for (const path of writesTo) phase = Math.max(phase, written.firstFor(path), read.firstFor(path));
    for (const path of reads) phase = Math.max(phase, written.firstFor(path));
    (phases[phase] ??= []).push(write);
    for (const path of writesTo) written.hold(path, write.sharesPhase ? phase : phase + 1);
    for (const path of reads) read.hold(path, phase + 1);
    if (write === alone) floor = phase + 1;
  }
  return phases;
}

function* stepsOf(work: () => Steps | void): Steps {
  yield* work() ?? [];
}

/** Does one phase's writes, group after group, and returns when all of them are durable. */
export function runPhase(groups: Write[][], act: (write: Write) => Steps | void): void {
  for (const writes of groups) runTogether(writes.map((write) => stepsOf(() => act(write))));
  flush(groups.flat().flatMap(({ paths }) => paths));
}
