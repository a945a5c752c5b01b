// The bindings of all sessions: listing, carrying and pruning them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { agents } from '../agents/index.ts';
import { checkoutAt } from '../checkout/checkout.ts';
import { type Shift, shifted, shiftOf } from '../paths/shift.ts';
import { type Binding, bindingLine, bindingsFolder, readBindings } from '../store/bindings.ts';
import { type Caller, callerName } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { exists, namesIn } from '../system/files.ts';
import { isRefusal } from '../system/refusal.ts';
import type { Draft } from '../writes/draft.ts';
import { replace } from '../writes/replace.ts';
import { allSessions } from './find.ts';

/** The reverse of `callerName`. */
export function callerNamed(name: string): Caller | undefined {
  const [sessionId = '', agentId] = name.split('+');
  return callerName({ sessionId, agentId }) === name ? { sessionId, agentId } : undefined;
}

const boundCallers = (root: Root): { caller: Caller; file: string }[] =>
  namesIn(bindingsFolder(root)).flatMap((name) => {
    const caller = callerNamed(name);
    return caller ? [{ caller, file: join(bindingsFolder(root), name) }] : [];
  });

/** A file that cannot be read is left out. Its session's own hooks report it. */
export const allBindings = (root: Root): { caller: Caller; file: string; binding: Binding }[] =>
  boundCallers(root).flatMap(({ caller, file }) => {
    try {
      return readBindings(root, caller).map((binding) => ({ caller, file, binding }));
    } catch (error) {
      if (isRefusal(error)) return [];
      throw error;
    }
  });

/** The lines that take a binding's place. A copy gets one of its own, if its worktree was copied too. */
function carried(binding: Binding, shifts: Shift[]): Binding[] {
  const { project, worktree } = binding;
  const after = {
    project: shifted(shifts, project),
    worktree: worktree && { ...worktree, path: shifted(shifts, worktree.path) },
  };
  const shift = shiftOf(shifts, project) ?? (worktree && shiftOf(shifts, worktree.path));
  if (!shift) return [binding];
  if (shift.mode === 'move') {
    // After a plain `mv`, another project may have taken the old path, and have sessions of its own.
    const isNewcomer = exists(shift.to) && checkoutAt(shift.from) !== undefined;
    return isNewcomer && worktree && checkoutAt(worktree.path)?.kind === 'linked' ? [binding] : [after];
  }
  const isCopied = after.project !== project && (!worktree || after.worktree?.path !== worktree.path);
  return isCopied ? [binding, after] : [binding];
}

/** Adds the writes by which bindings follow a carry. That of a removed worktree ends by itself. */
export function carryBindings(root: Root, draft: Draft, shifts: readonly Shift[]): void {
  const folders = shifts.filter(({ removed }) => !removed);
  const all = allBindings(root);
  for (const { file, binding } of all) {
    const [first = binding, copy] = carried(binding, folders);
    // The copy's session may have gone its own way since an earlier carry.
    if (copy && all.some((other) => other.file === file && other.binding.project === copy.project)) continue;
    const [before, after] = [bindingLine(binding), bindingLine(first) + (copy ? bindingLine(copy) : '')];
    if (after !== before) draft.add(replace({ file, before, after }));
  }
}

/** Drops the bindings of sessions that have no transcript and are not running. Returns their number. */
export function pruneBindings(root: Root, dryRun: boolean): number {
  const callers = boundCallers(root);
  if (callers.length === 0) return 0;
  const scanned = agents.flatMap(({ sessions }) => [
    ...sessions.list(root),
    ...(sessions.live?.(root, []) ?? []),
  ]);
  const known = new Set(scanned.map(({ id }) => id));
  const unscanned = callers.filter(({ caller }) => !known.has(caller.sessionId));
  const registered = new Set(unscanned.length > 0 ? allSessions(root).map(({ id }) => id) : []);
  const stale = unscanned.filter(({ caller }) => !registered.has(caller.sessionId));
  if (!dryRun) for (const { file } of stale) rmSync(file, { force: true });
  return stale.length;
}
