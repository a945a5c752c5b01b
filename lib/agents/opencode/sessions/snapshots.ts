// `/undo` restores files from a git store, one for each checkout, which borrows the repository's objects.
// Where that fails, the client deletes the file. So a session names its files only while their store works.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { shifted, shiftOf } from '../../../paths/shift.ts';
import { isFolder, namesIn } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { replace } from '../../../writes/replace.ts';
import type { PlaceOrder } from '../../contract/relocation.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { dataFolder } from './database.ts';

const storesFolder = ({ root }: PlaceOrder): string => join(dataFolder(root), 'snapshot');

const readSmall = (file: string): string => readBytes(file, LIMITS.pointerFile)?.toString() ?? '';

/** Points every store at its repository's new path, also that of a worktree which itself stays where it is. */
export function repointSnapshots(order: CarryOrder): void {
  const moves = order.shifts.filter(({ mode, removed }) => mode === 'move' && !removed);
  const folder = storesFolder(order);
  for (const project of moves.length > 0 ? namesIn(folder) : []) {
    for (const name of namesIn(join(folder, project))) {
      const file = join(folder, project, name, 'objects', 'info', 'alternates');
      for (const before of readSmall(file)
        .split('\n')
        .filter((line) => shiftOf(moves, line)))
        order.draft.add(replace({ file, before, after: shifted(moves, before) }));
    }
  }
}

/** Plans to give a checkout's store to its new path. Returns whether it will be there. */
export function moveSnapshots(order: PlaceOrder, project: string, oldTop: string, newTop: string): boolean {
  const { draft } = order;
  const storeOf = (top: string): string =>
    join(storesFolder(order), project, createHash('sha1').update(top).digest('hex'));
  const [from, to] = [storeOf(oldTop), storeOf(newTop)];
  if (draft.isTaken(to) || !isFolder(from)) return draft.sourceOf(to) === from;
  draft.transfer(from, to, false);
  return true;
}
