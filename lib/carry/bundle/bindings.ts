// The bindings that travel with a bundle's sessions.
import { resolve } from 'node:path';
import { boundCheckout } from '../../guard/binding.ts';
import { allBindings } from '../../sessions/bindings.ts';
import { bindingFile, type BoundWorktree, readBinding } from '../../store/bindings.ts';
import type { Caller } from '../../store/cwd-records.ts';
import type { Root } from '../../store/root.ts';
import { changeBinding } from '../../writes/binding.ts';
import type { Draft } from '../../writes/draft.ts';
import type { Checkouts } from './checkouts.ts';
import type { Manifest } from './manifest.ts';

/** Those of the manifest's sessions and their subagents. One that has ended travels too, or it would begin again. */
export function listBindings(root: Root, { project, checkouts, sessions }: Manifest): Manifest['bindings'] {
  const ids = new Set(sessions.map(({ id }) => id));
  const indexes = new Map(checkouts.map(({ path }, index) => [resolve(project.path, path), index]));
  return allBindings(root).flatMap(({ caller, binding }) => {
    if (binding.project !== project.path || !ids.has(caller.sessionId)) return [];
    const checkout = indexes.get(boundCheckout(binding)?.path ?? '');
    const { origin = 'main', heldAt, inferred } = binding.worktree ?? {};
    // One that waits for a branch that is not here has not ended.
    if (checkout === undefined && inferred) return [];
    const worktree = checkout === undefined ? undefined : { checkout, origin, heldAt, inferred };
    return { session: caller.sessionId, subagent: caller.agentId, worktree };
  });
}

interface ArrivingBindings {
  project: string;
  manifest: Manifest;
  checkouts: Checkouts;
  /** The sessions that are imported, with their ids and checkouts here. */
  imported: { entry: Manifest['sessions'][number]; id: string; top: string }[];
}

type Planned = Omit<BoundWorktree, 'name'> | undefined;

/** A binding to a branch that is not here refuses the first write in the main checkout, and then ends. */
const waitingFor = (project: string, branch: string | undefined): Planned =>
  branch === undefined ? undefined : { path: project, origin: 'main', inferred: true, branch };

export function planBindings(root: Root, draft: Draft, arriving: ArrivingBindings): void {
  const { project, manifest, checkouts, imported } = arriving;
  const ids = new Map(imported.map(({ entry, id }) => [entry.id, id]));
  const wanted = new Map<string | undefined, { caller: Caller; worktree: Planned }>();
  const want = (caller: Caller, worktree: Planned): void =>
    void wanted.set(bindingFile(root, caller), { caller, worktree });
  for (const { session, subagent, worktree } of manifest.bindings) {
    const sessionId = ids.get(session);
    if (sessionId === undefined) continue;
    const caller = { sessionId, agentId: subagent && (ids.get(subagent) ?? subagent) };
    if (!worktree) {
      // It may have ended there only for lack of the worktree.
      const local = readBinding(root, caller, project);
      const own = local && boundCheckout(local);
      if (!own || checkouts.hadWorktreeFor(own.path)) want(caller, undefined);
      continue;
    }
    const { checkout, ...kept } = worktree;
    // A subagent has finished, so its worktree is not made for it.
    const path = checkouts.checkoutFor(checkout, subagent === undefined) ?? project;
    const branch = manifest.checkouts[checkout]?.branch ?? undefined;
    const bound =
      path === project
        ? waitingFor(project, checkouts.branchMissingInMain(checkout))
        : { ...kept, path, branch };
    // A worktree that this clone lacks is no reason to free a session, or to loosen its binding.
    const isHeld = path === project && readBinding(root, caller, project)?.worktree !== undefined;
    if (bound && !isHeld) want(caller, bound);
  }
  for (const { entry, id: sessionId, top } of imported.filter((each) => !each.entry.auxiliary)) {
    const file = bindingFile(root, { sessionId });
    const { worktree } = wanted.get(file) ?? readBinding(root, { sessionId }, project) ?? {};
    const own = manifest.checkouts[entry.checkout]?.path === '.' ? entry.branch : undefined;
    const waiting = waitingFor(project, checkouts.branchMissingInMain(entry.checkout, own));
    if (top === project && !worktree && waiting) want({ sessionId }, waiting);
  }
  for (const [file, { caller, worktree }] of wanted) {
    const before = readBinding(root, caller, project);
    if (file !== undefined && (!before || before.worktree?.path !== worktree?.path))
      draft.add(changeBinding({ file, before, after: { project, worktree } }));
  }
}
