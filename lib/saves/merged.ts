// Work that git has merged into a newer file is not lost, though its exact content is nowhere.
import { join } from 'node:path';
import type { GitPlace } from '../checkout/git.ts';
import { readBlobs } from './committed.ts';
import { isEditOf, presentFile } from './files.ts';
import type { SavedFile } from './history.ts';
import type { Store } from './store.ts';

/** Whether `other` has gained and lost the lines that `edited` has against `base`, as after a merge of the two. */
function hasEditsOf(base: Buffer, edited: Buffer, other: Buffer): boolean {
  const countLines = (bytes: Buffer): Map<string, number> => {
    const counts = new Map<string, number>();
    for (const line of bytes.toString('latin1').split('\n')) counts.set(line, (counts.get(line) ?? 0) + 1);
    return counts;
  };
  const [before, after, now] = [countLines(base), countLines(edited), countLines(other)];
  const edits = [...new Set([...before.keys(), ...after.keys()])].filter(
    (line) => before.get(line) !== after.get(line),
  );
  const isMade = (line: string): boolean => {
    const [wanted, found] = [after.get(line) ?? 0, now.get(line) ?? 0];
    return wanted > (before.get(line) ?? 0) ? found >= wanted : found <= wanted;
  };
  return edits.length > 0 && edits.every(isMade);
}

const MOST_COMPARED = { files: 200, bytes: 2 ** 20 };

/** Those of the files whose edits are in what is there now, as after `git stash && git pull && git stash pop`. */
export function mergedOn(store: Store, top: string, place: GitPlace, files: SavedFile[]): SavedFile[] {
  const edits = files
    .filter(({ size, threat }) => threat === 'discard' && size <= MOST_COMPARED.bytes)
    .slice(0, MOST_COMPARED.files)
    .flatMap((file) => {
      const [{ base }, saved, now] = [file, store.read(file), presentFile(join(top, file.path))?.bytes];
      return base && now && now.length <= MOST_COMPARED.bytes && isEditOf(saved, now)
        ? { file, base, saved, now }
        : [];
    });
  const bases = readBlobs(
    place,
    edits.map(({ base }) => base),
  );
  return edits.flatMap(({ file, base, saved, now }) =>
    hasEditsOf(bases.get(base) ?? saved, saved, now) ? file : [],
  );
}
