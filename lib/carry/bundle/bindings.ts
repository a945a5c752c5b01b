// The bindings that travel with a bundle's sessions.
import { resolve } from 'node:path';
import { boundCheckout } from '../../routing/binding.ts';
import { allBindings } from '../../sessions/bindings.ts';
import { bindingFile, readBinding } from '../../store/bindings.ts';
import type { Root } from '../../store/root.ts';
import { changeBinding } from '../../writes/binding.ts';
import type { Draft } from '../../writes/draft.ts';
import type { Manifest } from './manifest.ts';

/** Those of the manifest's sessions and their subagents. One that has ended travels too, or it would begin again. */
export function listBindings(root: Root, { project, checkouts, sessions }: Manifest): Manifest['bindings'] {
  const ids = new Set(sessions.map(({ id }) => id));
  return allBindings(root).flatMap(({ caller, binding }) => {
    if (binding.project !== project.path || !ids.has(caller.sessionId)) return [];
    const bound = boundCheckout(binding)?.path;
    const checkout = checkouts.findIndex(({ path }) => resolve(project.path, path) === bound);
    const { origin = 'main', heldAt } = binding.worktree ?? {};
    const worktree = checkout === -1 ? undefined : { checkout, origin, heldAt };
    return { session: caller.sessionId, subagent: caller.agentId, worktree };
  });
}

export interface ArrivingBindings {
  project: string;
  bindings: Manifest['bindings'];
  /** The id here of each session that is imported, by its id in the bundle. */
  ids: Map<string, string>;
  /** The worktree here that stands for one of the bundle's checkouts. `make` adds it if it is missing. */
  worktreeFor(checkout: number, make: boolean): string | undefined;
}

export function planBindings(root: Root, draft: Draft, arriving: ArrivingBindings): void {
  const { project, ids } = arriving;
  for (const { session, subagent, worktree } of arriving.bindings) {
    const sessionId = ids.get(session);
    if (sessionId === undefined) continue;
    const caller = { sessionId, agentId: subagent && (ids.get(subagent) ?? subagent) };
    const [file, before] = [bindingFile(root, caller), readBinding(root, caller, project)];
    // A subagent has finished, so its worktree is not made for it.
    const path = worktree && arriving.worktreeFor(worktree.checkout, subagent === undefined);
    // A worktree that this clone lacks is no reason to free a session.
    if (!file || (worktree && !path) || (before && before.worktree?.path === path)) continue;
    const bound = worktree && path ? { path, origin: worktree.origin, heldAt: worktree.heldAt } : undefined;
    draft.add(changeBinding({ file, before, after: { project, worktree: bound } }));
  }
}
