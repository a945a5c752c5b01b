// The freshness check. It is most of a search's time, so it comes in batches that two threads can share.
import { copyStamp, hasStamp, isSettled, newStamps, type Stamps, statsOf } from '../stamps.ts';

/** Some files, and beside each the stamp under which the index knows it. */
export interface Batch {
  files: string[];
  stamps: Stamps;
}

export interface Change {
  file: string;
  size: number;
  /** Whether a refresh could stamp it now. */
  settled: boolean;
}

const BATCH_FILES = 512;

/** `places` says where each file's stamp is in `known`. */
export function batchesOf(
  files: string[],
  places: Int32Array,
  known: Stamps,
  isWanted: (file: string) => boolean,
): Batch[] {
  const batches: Batch[] = [];
  let batch: Batch | undefined;
  files.forEach((file, index) => {
    if (!isWanted(file)) return;
    if (!batch || batch.files.length === BATCH_FILES) {
      batch = { files: [], stamps: newStamps(BATCH_FILES) };
      batches.push(batch);
    }
    copyStamp(known, places[index] ?? -1, batch.stamps, batch.files.push(file) - 1);
  });
  return batches;
}

/** Batches that two threads work through, and the number taken so far, in memory that they share. */
export interface SharedBatches {
  batches: Batch[];
  taken: Int32Array;
}

export const share = (batches: Batch[]): SharedBatches => ({
  batches,
  taken: new Int32Array(new SharedArrayBuffer(4)),
});

/** Gives each batch that the other thread has not taken. */
export function* untaken({ batches, taken }: SharedBatches): Generator<Batch> {
  for (let batch; (batch = batches[Atomics.add(taken, 0, 1)]);) yield batch;
}

export function changesIn(top: string, { files, stamps }: Batch): Change[] {
  const changes: Change[] = [];
  files.forEach((file, index) => {
    const stats = statsOf(`${top}/${file}`);
    if (hasStamp(stamps, index, stats)) return;
    changes.push({ file, size: stats?.size ?? 0, settled: !stats || isSettled(stats, Date.now()) });
  });
  return changes;
}
