// A mode is work too, even where git has the file's content.
import { join } from 'node:path';
import { readingAt } from '../checkout/git.ts';
import { readCommitted } from './committed.ts';
import { digestOf, modeOf, presentFile } from './files.ts';
import type { History, SavedFile } from './history.ts';
import type { Store } from './store.ts';

const EXECUTABLE = 0o100;

/** The files whose only change, as by `chmod +x`, a command has taken back. */
export async function lostModes(
  store: Store,
  { files, path: top, checkout }: History,
  among: (file: SavedFile) => boolean,
): Promise<SavedFile[]> {
  const newest = new Map(
    files.toReversed().flatMap((file) => (file.staged ? [] : [[file.path, file] as const])),
  );
  const lost = files.flatMap((file) => {
    if (
      newest.get(file.path) !== file ||
      file.threat !== 'discard' ||
      file.blob !== file.base ||
      !among(file)
    )
      return [];
    const now = presentFile(join(top, file.path));
    const isLost =
      now?.bytes && (modeOf(now.stats) ^ file.mode) & EXECUTABLE && digestOf(now.bytes) === file.content;
    return isLost ? file : [];
  });
  if (!checkout || lost.length === 0) return [];
  const since = lost.reduce((earliest, { last }) => Math.min(earliest, last.time), Infinity);
  const { changes } = await readCommitted(readingAt(store.root, top), '', since, () => false);
  // A commit or a stash entry that has the file with the same blob on both sides holds its mode.
  const kept = new Set(changes.flatMap(({ path, before, after }) => (before === after ? path : [])));
  return lost.filter(({ path }) => !kept.has(path));
}
