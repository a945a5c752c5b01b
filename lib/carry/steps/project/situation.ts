// What a request amounts to: which folders have moved or are about to.
import { lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { findOutermostCheckout } from '../../../checkout/checkout.ts';
import { listWorktrees } from '../../../checkout/pointers.ts';
import { contains } from '../../../paths/containment.ts';
import type { Shift } from '../../../paths/shift.ts';
import { findOrigin, type Origin } from '../../../sessions/origin.ts';
import type { Registry } from '../../../store/registry.ts';
import { suggest } from '../../../store/suggest.ts';
import { exists, isFolder, realPath } from '../../../system/files.ts';
import { Refusal } from '../../../system/refusal.ts';
import { shellCommand } from '../../../system/text.ts';
import { readJournals } from '../../journal.ts';
import type { CarryRequest } from '../../step.ts';

export interface Situation extends Origin {
  /** The folders are still at their old paths: `mv` or `cp` is about to transfer them. */
  pending: boolean;
}

function ofTransfer(request: CarryRequest, typed: string, mode: 'move' | 'copy'): Situation {
  const { root, cwd: to, command } = request;
  if (exists(to)) {
    const last = readJournals(root, () => {}).findLast(
      ({ subjects, automatic }) => !automatic && subjects.includes(to),
    );
    const isRepeat = last?.state === 'applied' && last.command.join('\0') === command.join('\0');
    if (isRepeat && (mode === 'copy' || !exists(typed))) return { shifts: [], pending: false };
    if (exists(typed))
      throw new Refusal(`${to} exists already, and is never overwritten. Name a path that is free.`);
    throw new Refusal(
      `${typed} does not exist. If it has become ${to} already, carry its sessions.`,
      suggest(root, 'carry', '--from', typed, '--apply', '-C', to),
    );
  }
  if (!exists(typed)) throw new Refusal(`${typed} does not exist.`);
  const from = realPath(typed);
  if (lstatSync(typed).isSymbolicLink())
    throw new Refusal(`${typed} is a symlink. Name the folder itself: ${from}`);
  if (!isFolder(from)) throw new Refusal(`${from} is not a folder.`);
  if (contains(from, to)) throw new Refusal(`Cannot ${mode} ${from} into itself, to ${to}.`);
  if (contains(from, root.path))
    throw new Refusal(`Cannot ${mode} ${from}: the root, ${root.path}, lies in it.`);
  return { shifts: [{ from, to, mode, trusted: true }], pending: true };
}

function ofTypedOrigin(origin: Origin, cwd: string, typed: string): Shift[] {
  // A symlink left at the old path would hide it, and another machine's path may resolve differently on this one.
  const unfollowed = join(realPath(dirname(typed)), basename(typed));
  const spellings = [realPath(typed), unfollowed, typed];
  const detected = origin.shifts.find((shift) => spellings.includes(shift.from));
  if (detected)
    return origin.shifts.map((shift) => ({
      ...shift,
      trusted: shift.trusted || shift.mode === detected.mode,
    }));

  const checkout = findOutermostCheckout(cwd);
  const top = checkout?.path ?? cwd;
  const from = realPath(typed) === top ? unfollowed : realPath(typed);
  if (from === top) throw new Refusal(`--from names ${top} itself. Name the path that it had before.`);
  if (checkout && listWorktrees(checkout.commonDir).some(({ path }) => path === from)) {
    const next = exists(from)
      ? undefined
      : shellCommand(['git', '-C', top, 'worktree', 'remove', '--force', '--force', from]);
    throw new Refusal(
      `git still lists ${from} as a worktree${next ? '. If it is gone for good, tell git first' : ''}.`,
      next,
    );
  }
  const isInside = checkout !== undefined && contains(top, from);
  const mode = exists(from) && realPath(from) !== top && !contains(from, top) ? 'copy' : 'move';
  const shift: Shift = {
    from,
    to: isInside ? cwd : top,
    mode,
    trusted: true,
    ...(isInside && cwd === top && { removed: true }),
  };
  return exists(from) || typed === from ? [shift] : [shift, { ...shift, from: typed }];
}

/** In a plain folder that holds projects, each of them may know where it came from. */
const ofProjectsIn = (registry: Registry, folder: string): Shift[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? findOrigin(registry, join(folder, entry.name)).shifts : [],
  );

export function situationOf(request: CarryRequest, registry: Registry): Situation {
  const { cwd, from, transfer } = request;
  if (transfer && from !== undefined) return ofTransfer(request, from, transfer);
  const origin = findOrigin(registry, cwd);
  const nested = origin.repository || from !== undefined || request.unseen ? [] : ofProjectsIn(registry, cwd);
  const shifts = from === undefined ? [...origin.shifts, ...nested] : ofTypedOrigin(origin, cwd, from);
  const distinct = shifts.filter(
    (shift, index) => shifts.findIndex((other) => other.from === shift.from) === index,
  );
  return { ...origin, shifts: distinct, pending: false };
}
