// Which worktree a caller belongs to: the one in which it stands, or else the one to which it is bound.
import { basename, join } from 'node:path';
import { type Checkout, checkoutAt, findOutermostCheckout } from '../checkout/checkout.ts';
import { readBackPointer } from '../checkout/pointers.ts';
import { repositoryOf } from '../checkout/project.ts';
import { type Binding, type BoundWorktree, readBinding, readBindings } from '../store/bindings.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { exists } from '../system/files.ts';

export interface OwnWorktree {
  checkout: Checkout;
  /** Set if the caller stands elsewhere, so that only its binding holds it. */
  held?: { caller: Caller; project: string; worktree: BoundWorktree };
}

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

async function store(root: Root, caller: Caller, binding: Binding): Promise<void> {
  (await import('../store/write-binding.ts')).writeBinding(root, caller, binding);
}

export const endBinding = (root: Root, caller: Caller, project: string): Promise<void> =>
  store(root, caller, { project, worktree: undefined });

/** Binds a caller to a linked worktree. `origin` counts only for a caller that has no binding in the project. */
export async function bindTo(
  root: Root,
  caller: Caller,
  checkout: Checkout,
  origin: BoundWorktree['origin'] = 'main',
  heldAt?: string,
): Promise<void> {
  const [project, name] = [projectOf(checkout), basename(checkout.gitDir)];
  const before = readBinding(root, caller, project)?.worktree;
  if (before?.path === checkout.path && before.name === name && heldAt === undefined) return;
  const worktree = { path: checkout.path, name, origin: before?.origin ?? origin, heldAt };
  await store(root, caller, { project, worktree });
}

/** A caller that has wandered out of its project is still held by its latest binding. */
function bindingAt(root: Root, caller: Caller, standing: Checkout | undefined): Binding | undefined {
  const bindings = readBindings(root, caller).filter(({ worktree }) => worktree);
  const here = bindings.length > 1 && standing ? projectOf(standing) : undefined;
  return bindings.findLast(({ project }) => project === here) ?? bindings.at(-1);
}

/** Undefined for a caller that is free to write anywhere. `cwd` is where it stands. */
export async function ownWorktree(
  root: Root,
  cwd: string,
  caller?: Caller,
): Promise<OwnWorktree | undefined> {
  const standing = findOutermostCheckout(cwd);
  if (standing?.kind === 'linked') return { checkout: standing };
  const binding = caller && bindingAt(root, caller, standing);
  if (!caller || !binding?.worktree) return undefined;
  const { project, worktree } = binding;
  const checkout = boundCheckout(binding);
  if (checkout) return { checkout, held: { caller, project, worktree } };
  // Ended for good, or a later worktree of the same name would inherit it. One on an unplugged disk is still listed.
  if (checkoutAt(project) && !exists(listedFolder(project, worktree)))
    await endBinding(root, caller, project);
  return undefined;
}
