// How the bindings of sessions follow a carry.
import type { Placed } from '../../../agents/contract/relocation.ts';
import { checkoutAt } from '../../../checkout/checkout.ts';
import { type Shift, shifted, shiftOf } from '../../../paths/shift.ts';
import { boundCheckout } from '../../../guard/binding.ts';
import { allBindings } from '../../../sessions/bindings.ts';
import { type Binding, bindingFile, readBinding } from '../../../store/bindings.ts';
import type { Root } from '../../../store/root.ts';
import { exists } from '../../../system/files.ts';
import { changeBinding } from '../../../writes/binding.ts';
import type { Draft } from '../../../writes/draft.ts';

/**
 * A removed worktree's binding loses the name, so that a later worktree of that name does not inherit it. It stays
 * for the refusal of the session's first write in main.
 */
function shiftedBinding(shifts: Shift[], { project, worktree }: Binding): Binding {
  const folders = shifts.filter(({ removed }) => !removed);
  const name = worktree && !shiftOf(shifts, worktree.path)?.removed ? worktree.name : '';
  return {
    project: shifted(folders, project),
    worktree: worktree && { ...worktree, name, path: shifted(folders, worktree.path) },
  };
}

const placeOf = ({ project, worktree }: Binding): string =>
  [project, worktree?.path, worktree?.name].join('\0');

/** After a plain `mv`, another project may have taken the old path, and have sessions of its own. */
const belongsToNewcomer = (binding: Binding, { to }: Shift): boolean =>
  exists(to) && checkoutAt(binding.project) !== undefined && (!binding.worktree || !!boundCheckout(binding));

export function carryBindings(root: Root, draft: Draft, shifts: Shift[], placed: Placed[]): void {
  const ids = new Map(placed.map(({ session, id }) => [session.id, id]));
  const moves = shifts.filter(({ mode }) => mode === 'move');
  for (const { caller, file, binding } of allBindings(root)) {
    const shift = shiftOf(shifts, binding.project);
    if (shift?.mode === 'move' && !ids.has(caller.sessionId) && belongsToNewcomer(binding, shift)) continue;
    const moved = shiftedBinding(moves, binding);
    if (placeOf(moved) !== placeOf(binding))
      draft.add(changeBinding({ file, before: binding, after: moved }));

    // A session's copy has a binding of its own. Some agents give it a new id.
    const sessionId = ids.get(caller.sessionId);
    if (sessionId === undefined || !shift || shift.mode === 'move') continue;
    const copy = { sessionId, agentId: caller.agentId && (ids.get(caller.agentId) ?? caller.agentId) };
    const [after, copyFile] = [shiftedBinding(shifts, binding), bindingFile(root, copy)];
    if (copyFile && !readBinding(root, copy, after.project))
      draft.add(changeBinding({ file: copyFile, after }));
  }
}
