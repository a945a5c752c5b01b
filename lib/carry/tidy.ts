import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { contains } from '../paths/containment.ts';
import { isSameEntry } from '../system/files.ts';
import type { Draft } from '../writes/draft.ts';
import { removeEmptyFolder } from '../writes/folder.ts';

/** Plans to remove the folders that the moves from `first` on may leave empty. `around` are more to try. */
export function tidyAfterMoves(draft: Draft, first: number, around: string[] = []): void {
  const left = draft.writes.slice(first).flatMap(({ kind, paths: [from = '', to = ''] }) => {
    const [folder, next] = [dirname(from), dirname(to)];
    return kind === 'move' && !contains(folder, next) && !isSameEntry(folder, next) ? [folder] : [];
  });
  for (const path of [...new Set([...left, ...around])].sort((a, b) => b.length - a.length))
    draft.add(removeEmptyFolder({ path, mode: statSync(path).mode }));
}
