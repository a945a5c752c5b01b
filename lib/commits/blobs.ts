import { gitBytes, type GitPlace, gitText } from '../checkout/git.ts';
import { asLines } from '../system/text.ts';
import { readObjects } from './objects.ts';

/** From this size on, a blob is read only as far as needed. The dispatcher goes by its number of digits. */
export const LARGE_BLOB = 1_000_000;
const BATCH_BYTES = 32_000_000;

export interface Blob {
  id: string;
  size: number;
  /** Its first bytes: at least that many, unless it is shorter. */
  start(length: number): Buffer;
}

/** Small blobs are read in batches, with one process for each. */
export function* readBlobs(place: GitPlace, ids: string[]): Generator<Blob> {
  const sizes = gitText(place, ['cat-file', '--batch-check=%(objectsize)', '--buffer'], {
    input: asLines(ids),
  })
    .split('\n')
    .map(Number);
  let batch: string[] = [];
  let batchBytes = 0;
  for (const [index, id] of ids.entries()) {
    const size = sizes[index] ?? 0;
    if (size >= LARGE_BLOB) {
      // Below this threshold git unpacks all of a packed blob before it prints any.
      const settings = [`core.bigFileThreshold=${LARGE_BLOB}`];
      yield {
        id,
        size,
        start: (stopAfter) => gitBytes(place, ['cat-file', 'blob', id], { settings, stopAfter }),
      };
    } else if (size > 0) {
      batch.push(id);
      batchBytes += size;
    }
    if (batch.length === 0 || (batchBytes < BATCH_BYTES && index < ids.length - 1)) continue;
    for (const object of readObjects(place, batch)) {
      if (object) yield { id: object.id, size: object.content.length, start: () => object.content };
    }
    [batch, batchBytes] = [[], 0];
  }
}
