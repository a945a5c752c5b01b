// On macOS each fsync empties the drive's whole cache, at 5 to 21 ms a call. So many files are flushed together.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { syncPath } from './durable.ts';
import { nearestExisting } from './mounts.ts';
import { runSystemProgram } from './programs.ts';
import { errorCode, Refusal } from './refusal.ts';
import { entryAt, pathIn, walkTree } from './tree.ts';

/** Up to here each is flushed by itself, since a volume's flush also waits for what other programs have written. */
const FEW = 6;

function syncIfThere(path: string | Buffer): void {
  try {
    syncPath(path);
  } catch (error) {
    // What may not be read was moved here, not written.
    if (!['ENOENT', 'ENOTDIR', 'EACCES'].includes(errorCode(error) ?? '')) throw error;
  }
}

function* entriesOf(paths: Set<string>, folders: Set<string>): Generator<string | Buffer> {
  for (const top of paths) {
    try {
      for (const [subpath, stats] of walkTree(top))
        if (stats.isFile() || (stats.isDirectory() && !(subpath === '' && folders.has(top))))
          yield pathIn(top, subpath);
    } catch (error) {
      if (errorCode(error) !== 'EACCES') throw error;
    }
  }
  yield* folders;
}

/**
 * On Linux, `sync -f` waits for these volumes. macOS's `sync` has no options and only queues the writes. The fsync
 * after it is F_FULLFSYNC there, which waits until the drive's whole queue is done.
 */
function flushVolumes(folders: Set<string>): boolean {
  const oneOfEach = [...new Map([...folders].map((folder) => [statSync(folder).dev, folder])).values()];
  const args = process.platform === 'linux' ? ['-f', ...oneOfEach] : [];
  const { status, stderr } = runSystemProgram('sync', args);
  // The system reports a failed write once, so a second try would seem to work.
  if (stderr?.includes('error syncing')) throw new Refusal(stderr.trim());
  if (status !== 0) return false;
  oneOfEach.forEach(syncIfThere);
  return true;
}

/** Closing a descriptor of a database drops this process's locks on it, so it is flushed with its volume. */
const isDatabase = (path: string | Buffer | undefined): boolean =>
  /\.(sqlite3?|db)(-\w+)?$/.test(String(path));

const withTarget = (path: string): string[] =>
  entryAt(path)?.isSymbolicLink() && existsSync(path) ? [path, realpathSync(path)] : [path];

/** Makes durable what is at these paths, with all that is under them, or that nothing is there. */
export function flush(changed: Iterable<string>): void {
  const paths = new Set([...changed].flatMap(withTarget));
  const folders = new Set([...new Set([...paths].map((path) => dirname(path)))].map(nearestExisting));
  const entries = entriesOf(paths, folders);
  const first = Array.from({ length: FEW + 1 }, () => entries.next().value as string | Buffer | undefined);
  if ((first[FEW] !== undefined || first.some(isDatabase)) && flushVolumes(folders)) return;
  for (const entry of [...first, ...entries]) if (entry !== undefined) syncIfThere(entry);
}

/** Work that goes on only when the paths that it yields are durable. Several can wait for one flush. */
export type Steps<Result = void> = Generator<string[], Result, void>;

/** Does several pieces of such work side by side. After a failure no more are begun, and the others are finished. */
export function runTogether(work: Iterable<Steps<unknown>>): void {
  const errors: unknown[] = [];
  let waiting: [steps: Steps<unknown>, paths: string[]][] = [];
  function advance(steps: Steps<unknown>, failedFlush?: unknown): void {
    try {
      const step = failedFlush === undefined ? steps.next() : steps.throw(failedFlush);
      if (!step.done) waiting.push([steps, step.value]);
    } catch (error) {
      errors.push(error);
    }
  }
  for (const steps of work) {
    advance(steps);
    if (errors.length > 0) break;
  }
  while (waiting.length > 0) {
    const round = waiting;
    waiting = [];
    let failedFlush: unknown;
    try {
      flush(round.flatMap(([, paths]) => paths));
    } catch (error) {
      failedFlush = error;
    }
    for (const [steps] of round) advance(steps, failedFlush);
  }
  if (errors.length > 0) throw errors[0];
}
