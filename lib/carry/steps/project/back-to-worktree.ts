// Before a resume: makes a session's removed worktree again, and takes the session to its worktree.
import { dirname } from 'node:path';
import { agentNamed } from '../../../agents/index.ts';
import type { FromStore } from '../../../agents/contract/relocation.ts';
import type { Session } from '../../../agents/contract/sessions.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { listWorktrees } from '../../../checkout/pointers.ts';
import { type Repository, repositoryOf } from '../../../checkout/project.ts';
import {
  describeBranch,
  findBranch,
  type WorktreeRecipe,
  worktreeOf,
} from '../../../checkout/restore-worktree.ts';
import { contains } from '../../../paths/containment.ts';
import { boundCheckout } from '../../../guard/binding.ts';
import { findEntry } from '../../../sessions/entries.ts';
import { resolvedOrNothing } from '../../../sessions/find.ts';
import { readBinding } from '../../../store/bindings.ts';
import { storeProject } from '../../../store/registry-format.ts';
import { readRegistry, registryFile } from '../../../store/registry.ts';
import type { Root } from '../../../store/root.ts';
import { exists, isFolder } from '../../../system/files.ts';
import { Refusal } from '../../../system/refusal.ts';
import { shellCommand } from '../../../system/text.ts';
import { Draft } from '../../../writes/draft.ts';
import { addWorktree } from '../../../writes/worktree.ts';
import { countSessions } from '../../counts.ts';
import { placeSessions } from '../../place.ts';
import type { CarryStep, Plan } from '../../step.ts';
import { tidyAfterMoves } from '../../tidy.ts';
import { project } from './index.ts';
import { registryUpdate } from './records.ts';
import { removedWorktrees } from '../../detect/removed.ts';

export interface LostWorktree {
  repository: Repository;
  path: string;
  branch: string | undefined;
}

/** The removed worktree in which a session ran, whether or not it has come home since. */
export function lostWorktreeOf(
  root: Root,
  repository: Repository,
  session: Session,
): LostWorktree | undefined {
  const registry = readRegistry(root);
  const entry = findEntry(registry, repository);
  const { cwd = '' } = session;
  const evidence = { root, repository, registry, shifts: [], sessions: [session], guess: true };
  const path =
    removedWorktrees(evidence, new Draft()).find(({ removed }) => removed)?.from ??
    listWorktrees(repository.commonDir).find((listed) => contains(listed.path, cwd) && !exists(listed.path))
      ?.path;
  const branchSeenIn = (worktree: string): string | undefined =>
    entry?.worktrees?.find(({ checkout }) => resolvedOrNothing(checkout) === worktree)?.branch;
  if (path !== undefined) return { repository, path, branch: session.branch ?? branchSeenIn(path) };
  const binding = readBinding(root, { sessionId: session.id }, repository.path);
  if (binding?.worktree) {
    const bound = binding.worktree.path;
    return boundCheckout(binding)
      ? undefined
      : { repository, path: bound, branch: branchSeenIn(bound) ?? session.branch };
  }
  const { left } =
    entry?.sessions.find(({ agent, id }) => agent === session.agent && id === session.id) ?? {};
  const former = left && resolvedOrNothing(left.checkout);
  return former === undefined ? undefined : { repository, path: former, branch: left?.branch };
}

/** How to make it again, or why that cannot be done. */
export function recipeFor(root: Root, { repository, path, branch }: LostWorktree): WorktreeRecipe | Refusal {
  const refusal = (cause: string, next?: string): Refusal =>
    new Refusal(`Cannot make the worktree ${path} again: ${cause}. Nothing was changed.`, next);
  if (branch === undefined || branch === 'HEAD') return refusal('the session has no branch on record');
  const recipe = { repository: repository.path, path, branch };
  const state = findBranch(root, repository.path, branch);
  if (state.kind === 'free') {
    const isTaken = exists(`${path}/.git`) || (exists(path) && !isFolder(path));
    return isTaken ? refusal('something else is there now') : { ...recipe, startPoint: state.startPoint };
  }
  if (state.kind === 'gone' || state.path !== path) return refusal(describeBranch(branch, state));
  if (worktreeOf(recipe)) return recipe;
  const forget = shellCommand([
    'git',
    '-C',
    repository.path,
    'worktree',
    'remove',
    '--force',
    '--force',
    path,
  ]);
  return refusal(
    'git still lists it, so it may only be out of reach. If it is gone for good, tell git first',
    forget,
  );
}

/** Only the session changes its folder, with its subagents. The files that it names have not moved. */
async function takeBack(
  root: Root,
  repository: Repository,
  session: Session,
  cwd: string,
  draft: Draft,
): Promise<Session[]> {
  const { cwd: from = cwd, id, agent } = session;
  const { sessions: part } = agentNamed(agent);
  const relocation = await part.carry?.relocation();
  if (!relocation) return [];
  const wanted = part
    .list(root, [from])
    .filter((other) => other.cwd === from && (other.id === id || other.parent === id))
    .map((own): FromStore => {
      return {
        kind: 'resume',
        session: { ...own, cwd: from },
        id: own.id,
        cwd,
        project: repository.path,
        shifts: [],
      };
    });
  const placed = placeSessions({ root, draft, relocation, present: [], ids: new Map() }, wanted);
  tidyAfterMoves(draft, 0);
  const entry = findEntry(readRegistry(root), repository);
  draft.add(
    registryUpdate({
      file: registryFile(root),
      shifts: [],
      entries: entry ? [{ before: storeProject(entry), moves: false }] : [],
      sessions: placed
        .filter((each) => !each.session.auxiliary)
        .map((each) => ({ agent, id, transcript: each.transcript, cwd, was: each.session.transcript })),
    }),
  );
  return placed.map((each) => each.session);
}

async function planTo(
  root: Root,
  repository: Repository,
  path: string,
  session: Session,
  draft: Draft,
): Promise<Omit<Plan, 'title'>> {
  const carried = contains(path, session.cwd ?? '')
    ? []
    : await takeBack(root, repository, session, path, draft);
  return {
    writes: draft.writes,
    notes: draft.notes,
    counts: countSessions(carried),
    subjects: [repository.path, path],
    sessions: [{ agent: session.agent, id: session.id }],
  };
}

/** The journals of these two are the project step's, which finishes and undoes them. */
export const backToWorktree = (lost: LostWorktree, session: Session): CarryStep => ({
  ...project,
  async plan({ root }) {
    const recipe = recipeFor(root, lost);
    if (recipe instanceof Refusal) throw recipe;
    const draft = new Draft();
    if (!worktreeOf(recipe)) {
      draft.ensureFolder(dirname(recipe.path), 0o777);
      draft.add(addWorktree(recipe));
    }
    return {
      title: `Bring back the worktree ${recipe.path}, on ${recipe.branch}`,
      ...(await planTo(root, lost.repository, recipe.path, session, draft)),
    };
  },
});

export const toBoundWorktree = (worktree: Checkout, session: Session): CarryStep => ({
  ...project,
  plan: async ({ root }) => ({
    title: `Take the session to ${worktree.path}, where it is bound`,
    ...(await planTo(root, repositoryOf(worktree), worktree.path, session, new Draft())),
  }),
});
