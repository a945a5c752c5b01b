// What a request amounts to: which folders have moved or are about to.
import { lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { findOutermostCheckout } from '../../checkout/checkout.ts';
import { listWorktrees } from '../../checkout/pointers.ts';
import { contains } from '../../paths/containment.ts';
import type { Shift } from '../../paths/shift.ts';
import { findOrigin, type Origin } from '../../sessions/origin.ts';
import type { Registry } from '../../store/registry.ts';
import { suggest } from '../../store/suggest.ts';
import { exists, isFolder, isRespelling, isSameEntry, realEntry, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { shellCommand } from '../../system/text.ts';
import { readJournals, receiptsOf, treeWritesOf } from '../journal.ts';
import { type CarryRequest, isTransfer, type TransferRequest, typedOrigin } from '../step.ts';
import { fromOldHome } from './new-home.ts';
import { formerSpellings, refuseUncarriedRespelling } from './respelled.ts';
import { plainTransferCommand } from '../steps/project/stores-inside.ts';
import { transferIn } from '../steps/project/transfer.ts';

export interface Situation extends Origin {
  /** The folders are still at their old paths: `mv` or `cp` is about to transfer them. */
  pending: boolean;
}

/** Whether this very command has been run to its end, and the folder that it made is still there. */
function isRepeat({ root, cwd: to, command, kind, from }: TransferRequest): boolean {
  const last = readJournals(root, () => {}).findLast(
    ({ subjects, automatic }) => !automatic && subjects.includes(to),
  );
  if (last?.state !== 'applied' || last.command.join('\0') !== command.join('\0')) return false;
  if (kind === 'move' && exists(from) && !isSameEntry(realEntry(from), to)) return false;
  return (
    transferIn({ shifts: last.shifts, writes: treeWritesOf(last) })?.write.isInPlace(receiptsOf(last)) ??
    false
  );
}

function ofTransfer(request: TransferRequest, registry: Registry): Situation {
  const { root, cwd: to, from: typed, kind: mode } = request;
  // Node puts this character in place of bytes that are not UTF-8.
  if (to.includes('\uFFFD')) throw new Refusal(`${to} is not a UTF-8 name, and no agent could record it.`);
  if (exists(to) && !(mode === 'move' && isRespelling(realEntry(typed), to))) {
    if (isRepeat(request)) return { shifts: [], pending: false };
    if (mode === 'move' && isRespelling(typed, to)) refuseUncarriedRespelling(request, registry, to);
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
    throw new Refusal(
      `Cannot ${mode} ${from}: the root, ${root.path}, lies in it, and keeps the journal of a carry. ` +
        `End its sessions, ${mode} the folder first, and then carry them.`,
      plainTransferCommand(root, { from, to, mode }),
    );
  refuseUncarriedRespelling(request, registry, from);
  return { shifts: [{ from, to, mode, trusted: true }], pending: true };
}

function ofTypedOrigin(origin: Origin, cwd: string, typed: string): Shift[] {
  // A symlink left at the old path would hide it, and another machine's path may resolve differently on this one.
  const unfollowed = join(realPath(dirname(typed)), basename(typed));
  const spellings = [realPath(typed), unfollowed, typed];
  const detected = origin.shifts.find((shift) => spellings.includes(shift.from));
  if (detected)
    return origin.shifts.map((shift) =>
      !shift.removed && shift.mode === detected.mode ? { ...shift, trusted: true } : shift,
    );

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
  const shift: Shift =
    isInside && cwd === top
      ? { from, to: top, mode, removed: true, trusted: false }
      : { from, to: isInside ? cwd : top, mode, trusted: true };
  return exists(from) || typed === from ? [shift] : [shift, { ...shift, from: typed }];
}

/** In a plain folder that holds projects, each of them may know where it came from. */
const ofProjectsIn = (registry: Registry, folder: string): Shift[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? findOrigin(registry, join(folder, entry.name)).shifts : [],
  );

export function situationOf(request: CarryRequest, registry: Registry): Situation {
  if (isTransfer(request)) return ofTransfer(request, registry);
  const [cwd, from] = [request.cwd, typedOrigin(request)];
  const origin = findOrigin(registry, cwd);
  if (origin.shifts.length === 0 && request.kind !== 'automatic')
    origin.shifts = formerSpellings(request, registry, findOutermostCheckout(cwd)?.path ?? cwd);
  const nested =
    origin.repository || from !== undefined || request.kind !== 'repair' ? [] : ofProjectsIn(registry, cwd);
  const isUnknown = origin.shifts.length === 0 && request.kind !== 'automatic';
  const withHome = isUnknown ? fromOldHome(request.root, origin.repository?.path ?? cwd) : [];
  const shifts =
    from === undefined ? [...origin.shifts, ...nested, ...withHome] : ofTypedOrigin(origin, cwd, from);
  const distinct = shifts.filter(
    (shift, index) => shifts.findIndex((other) => other.from === shift.from) === index,
  );
  return { ...origin, shifts: distinct, pending: false };
}
