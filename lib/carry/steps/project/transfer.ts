// The move or copy of the folder itself, and what has to be true before and after it.
import { accessSync, constants, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Shift } from '../../../paths/shift.ts';
import { suggest } from '../../../store/suggest.ts';
import { temporaryBeside } from '../../../system/durable.ts';
import { exists, folded } from '../../../system/files.ts';
import { crossesFileSystems, nearestExisting } from '../../../system/mounts.ts';
import { errorCode, Refusal, unlessMissing } from '../../../system/refusal.ts';
import { entryAt, parentOf, pathIn, type Subpath, walkTree } from '../../../system/tree.ts';
import type { Draft } from '../../../writes/draft.ts';
import { nameClash, removeStaged } from '../../../writes/mirror.ts';
import { isSetAside } from '../../../writes/move-tree.ts';
import { freeLeftoverName, stagedBeside, stagingName } from '../../../writes/staging.ts';
import { isTransient } from '../../../writes/transient.ts';
import type { Write } from '../../../writes/write.ts';
import { refuseUnwritable } from '../../preflight.ts';
import type { Attempt, Plan } from '../../step.ts';
import { isTreeWrite } from '../../whereabouts.ts';

/** The shift whose folder the plan itself moves or copies, with the write that does it. */
export function transferIn({
  shifts = [],
  writes,
}: Pick<Plan, 'shifts' | 'writes'>): (Shift & { write: Write }) | undefined {
  const [shift] = shifts;
  const write = shift && writes.find((each) => isTreeWrite(each) && each.paths.at(-1) === shift.to);
  return write && { ...shift, write };
}

/** Tries two names in the volume itself, since each has its own idea of which are the same. */
function takesForOneName(folder: string, name: string, twin: string): boolean {
  const probe = temporaryBeside(join(folder, 'names'));
  refuseUnwritable(folder);
  mkdirSync(pathIn(probe, `/${name}`), { recursive: true });
  try {
    return entryAt(pathIn(probe, `/${twin}`)) !== undefined;
  } finally {
    removeStaged(probe);
  }
}

/** Refuses a tree of which some file would not arrive. */
function refuseUncopyable(from: string, to: string): void {
  const byFoldedPath = new Map<string, Subpath>();
  const nameOf = (subpath: Subpath): string => subpath.slice(subpath.lastIndexOf('/') + 1);
  try {
    for (const [subpath, stats] of walkTree(from)) {
      const path = pathIn(from, subpath);
      const key = folded(path.toString());
      const twin = byFoldedPath.get(key);
      byFoldedPath.set(key, subpath);
      const isSibling = twin !== undefined && parentOf(twin) === parentOf(subpath);
      if (isSibling && takesForOneName(nearestExisting(to), nameOf(subpath), nameOf(twin)))
        throw nameClash(path.toString(), pathIn(from, twin).toString());
      if ((stats.isFile() || stats.isDirectory()) && !isTransient(from, subpath, stats))
        unlessMissing(() => accessSync(path, constants.R_OK));
    }
  } catch (error) {
    if (errorCode(error) !== 'EACCES') throw error;
    const { path = from } = error as NodeJS.ErrnoException;
    throw new Refusal(`Cannot read ${path}: permission is denied. Nothing was changed.`);
  }
}

export function planTransfer({ from, to, mode }: Shift, draft: Draft): void {
  if (mode !== 'move' || crossesFileSystems(from, to)) refuseUncopyable(from, to);
  // The system changes the `..` of a folder that gets another parent.
  else if (dirname(from) !== dirname(to)) refuseUnwritable(from);
  // A carry takes what is staged beside its ends for its own, and this is from one that was given up.
  for (const end of mode === 'move' ? [from, to] : [to]) {
    for (const staged of stagedBeside(end)) {
      const kept = freeLeftoverName(end, (path) => draft.isTaken(path));
      draft.transfer(staged, kept, false);
      draft.note(`${kept} is what an earlier carry had left as ${basename(staged)}.`);
    }
  }
  draft.ensureFolder(dirname(to), 0o777);
  draft.transfer(from, to, mode !== 'move');
}

/** Between two runs the user may have removed the folder, or made another of its name. */
export function refuseMissingTransfer(plan: Plan, { root, done, receipts }: Attempt): void {
  const transfer = transferIn(plan);
  if (!transfer || !receipts || transfer.write.isInPlace(receipts)) return;
  const { from, to, write } = transfer;
  const isStillToDo =
    plan.writes.indexOf(write) >= done &&
    (exists(from) || isSetAside(from) || exists(stagingName(from, 'renaming')));
  if (isStillToDo) return;
  throw new Refusal(
    `Cannot finish "${plan.title}": ${exists(to) ? `${to} is not the folder that rootbound put there` : `${to} has gone`}. ` +
      'Put that folder back, or give the carry up and start again.',
    suggest(root, 'carry', '--abandon', '-C', nearestExisting(to)),
  );
}
