// Which worktree of a project a caller belongs to.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Checkout, findOutermostCheckout } from '../checkout/checkout.ts';
import { type Binding, readBinding, readBindings } from '../store/bindings.ts';
import { type Caller, callerName, readCwd, recordsFolder } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { makePrivateFolder } from '../system/durable.ts';
import { exists } from '../system/files.ts';
import { isRefusal } from '../system/refusal.ts';
import { boundCheckout, projectOf } from './binding.ts';

export interface Claim extends Binding {
  /** The caller's own worktree. Undefined if it is free, or if the worktree of its binding is gone. */
  own: Checkout | undefined;
  /** Whose binding it is: the caller's, or its parent's. */
  holder: Caller | undefined;
}

const outsideMark = (root: Root, caller: Caller): string =>
  join(recordsFolder(root), `${callerName(caller)}+@outside`);

/** Notes that a caller started in no worktree of its own, so that it is only looking when it stands in one. */
export function markStartedOutside(root: Root, caller: Caller): void {
  if (callerName(caller) === undefined) return;
  makePrivateFolder(recordsFolder(root));
  writeFileSync(outsideMark(root, caller), '');
}

/** Whether a subagent is in a worktree only because its parent is. */
export function followsParent(root: Root, { sessionId }: Caller, worktree: Checkout): boolean {
  const binding = readBinding(root, { sessionId }, projectOf(worktree));
  const cwd = readCwd(root, { sessionId });
  const places = [
    binding && boundCheckout(binding),
    binding?.left,
    cwd?.startsWith('/') && findOutermostCheckout(cwd),
  ];
  return places.some((place) => place && place.path === worktree.path);
}

/** The projects in which a caller or its parent has a binding. A file that cannot be read is reported by `claimOf`. */
export function boundProjects(root: Root, caller: Caller | undefined): string[] {
  try {
    const callers = caller
      ? [caller, ...(caller.agentId === undefined ? [] : [{ sessionId: caller.sessionId }])]
      : [];
    return callers.flatMap((one) => readBindings(root, one)).map(({ project }) => project);
  } catch (error) {
    if (isRefusal(error)) return [];
    throw error;
  }
}

/** A caller's binding in the project of `member`. One of whose start nothing is known belongs where it stands. */
export function claimOf(root: Root, member: Checkout, cwd: string, caller: Caller | undefined): Claim {
  const project = projectOf(member);
  const binding = caller && readBinding(root, caller, project);
  if (binding) return { ...binding, own: boundCheckout(binding), holder: caller };
  const here = findOutermostCheckout(cwd);
  const isInWorktree = here?.kind === 'linked' && here.commonDir === member.commonDir;
  const own = isInWorktree && !(caller && exists(outsideMark(root, caller))) ? here : undefined;
  if (caller?.agentId !== undefined && (!own || followsParent(root, caller, own)))
    return claimOf(root, member, cwd, { sessionId: caller.sessionId });
  return { project, worktree: undefined, own, holder: caller };
}
