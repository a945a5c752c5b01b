// Reading, making and ending a caller's binding.
import { basename, join } from 'node:path';
import { type Checkout, checkoutAt } from '../checkout/checkout.ts';
import { readBackPointer } from '../checkout/pointers.ts';
import { branchOf, repositoryOf } from '../checkout/project.ts';
import {
  type Binding,
  bindingLine,
  type BoundWorktree,
  type LeftWorktree,
  readBinding,
} from '../store/bindings.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { endVisit } from './visit.ts';

/** The path under which a project's bindings are stored, which is the same from each of its checkouts. */
export const projectOf = (checkout: Checkout): string => repositoryOf({ ...checkout, kind: 'linked' }).path;

const listedFolder = (project: string, { name }: BoundWorktree): string =>
  join(checkoutAt(project)?.commonDir ?? project, 'worktrees', name);

/** The checkout that a binding leads to. Undefined if it has ended, or the worktree is not there. */
export function boundCheckout({ project, worktree }: Binding): Checkout | undefined {
  const listed = worktree && listedFolder(project, worktree);
  const path = listed && readBackPointer(listed);
  const checkout = path ? checkoutAt(path) : undefined;
  return checkout?.gitDir === listed ? checkout : undefined;
}

/** The worktree of a project to which a session or a subagent is bound, if it is still there. */
export function boundWorktree(root: Root, caller: Caller, project: string): Checkout | undefined {
  const binding = readBinding(root, caller, project);
  return binding && boundCheckout(binding);
}

export async function storeBinding(root: Root, caller: Caller, binding: Binding): Promise<void> {
  const before = readBinding(root, caller, binding.project);
  if (before && bindingLine(before) === bindingLine(binding)) return;
  (await import('../store/write-binding.ts')).writeBinding(root, caller, binding);
}

export function endBinding(root: Root, caller: Caller, project: string, left?: LeftWorktree): Promise<void> {
  endVisit(root, caller);
  return storeBinding(root, caller, { project, worktree: undefined, left });
}

type Terms = Partial<Omit<BoundWorktree, 'path' | 'name' | 'branch'>>;

/** Binds a caller to a linked worktree, firmly by default. `origin` counts only if it has no binding in the project. */
export async function bindTo(
  root: Root,
  caller: Caller,
  checkout: Checkout,
  terms: Terms = {},
): Promise<void> {
  const [project, name] = [projectOf(checkout), basename(checkout.gitDir)];
  const before = readBinding(root, caller, project)?.worktree;
  const same = before?.name === name ? before : undefined;
  const worktree = {
    ...terms,
    path: checkout.path,
    name,
    origin: before?.origin ?? terms.origin ?? 'main',
    heldAt: terms.heldAt ?? same?.heldAt,
    returnsTo: terms.returnsTo ?? same?.returnsTo,
    branch: branchOf(checkout) ?? same?.branch,
  };
  await storeBinding(root, caller, { project, worktree });
}
