// Whose the uncommitted files are that a call puts at risk.
import { resolve } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { type Worker, worktreesOf } from './at-work.ts';
import type { OwnedCall, Step } from './call.ts';
import type { Risk } from './risks.ts';

/** The files of one checkout that a call puts at risk in one way. */
export interface Stake extends Omit<Risk, 'files'> {
  step: Step;
  files: Set<string>;
}

export interface Threat {
  stake: Stake;
  owner: Worker;
  theirs: string[];
  /** The files at stake that are the caller's alone. Undefined in a worktree that is the owner's as a whole. */
  mine: string[] | undefined;
  /** Those of `theirs` that the caller has edited too. */
  shared: string[];
}

/** Whether all that is uncommitted in a worktree is this session's. Of its own subagents, only a running one counts. */
function holds(
  { caller, own }: OwnedCall,
  workers: Worker[],
  worker: Worker,
  { kind, path }: Checkout,
): boolean {
  if (kind !== 'linked' || path === own?.path) return false;
  if (worker.id === caller?.sessionId)
    return worker.subagents.some(
      (each) => each.isRunning && each.id !== caller.agentId && each.checkout.path === path,
    );
  const there = workers.filter((each) => worktreesOf(each).includes(path));
  const isVisiting = (each: Worker): boolean => each.isVisitor && each.worktree?.path === path;
  // One that has only reached in has just its own edits there, beside a session with a claim that is as good.
  const hasRival = there.some((each) => each.id === caller?.sessionId || !isVisiting(each));
  return there.includes(worker) && !(isVisiting(worker) && hasRival);
}

/** A file that both have edited may be edited on by either, and committed by one that picks it out. */
function mayShare({ fate, step }: Stake, file: string): boolean {
  if (fate !== 'taken' || step.kind !== 'git') return fate === 'changed';
  const { kinds = [], pathspecs = [] } = step.uncommitted ?? {};
  return kinds.join() === 'staged' || pathspecs.some((typed) => resolve(step.folder, typed) === file);
}

export async function threatsIn(call: OwnedCall, workers: Worker[], stake: Stake): Promise<Threat[]> {
  const self = workers.find(({ id }) => id === call.caller?.sessionId);
  const holders = workers.filter((worker) => holds(call, workers, worker, stake.checkout));
  async function claimsOf(worker: Worker): Promise<Set<string>> {
    const { claimedFiles } = await import('./claims.ts');
    const reading = claimedFiles(call.root, worker, stake.repository, [...stake.files]);
    // In a session's worktree, a transcript that cannot be read leaves everything that session's.
    return new Set(await (holders.length > 0 ? reading.catch(() => []) : reading));
  }
  const recorded = new Map<Worker, Set<string>>();
  for (const worker of workers) {
    const isHolder = holders.includes(worker);
    // A caller that is not known may be that very session.
    if (!isHolder && (worker === self || stake.isMild || !call.caller)) continue;
    const claims = await claimsOf(worker);
    if (isHolder || claims.size > 0) recorded.set(worker, claims);
  }
  const mine = self && recorded.size > 0 && !recorded.has(self) ? await claimsOf(self) : new Set<string>();
  const alone = [...mine].filter((file) => ![...recorded.values()].some((claims) => claims.has(file)));
  return [...recorded].flatMap(([owner, claims]) => {
    const theirs = [...stake.files].filter((file) =>
      mine.has(file)
        ? claims.has(file) && !mayShare(stake, file)
        : holders.includes(owner) || claims.has(file),
    );
    const shared = theirs.filter((file) => mine.has(file));
    return theirs.length > 0 ? [{ stake, owner, theirs, shared, mine: holders[0] ? undefined : alone }] : [];
  });
}
