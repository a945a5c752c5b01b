import { contains } from '../paths/containment.ts';
import { type Barrier, takeBarrier } from '../store/barrier.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { describeError, Refusal } from '../system/refusal.ts';
import {
  changesIn,
  isUnfinished,
  type Journal,
  journalsStamp,
  planOf,
  readJournal,
  readJournals,
  recordProgress,
  startJournal,
} from './journal.ts';
import { preflight } from './preflight.ts';
import type { CarryRequest, CarryStep, Plan } from './step.ts';

export interface Outcome {
  title: string;
  changed: number;
  applied: boolean;
  counts: Record<string, number>;
  changes: string[];
  notes: string[];
  /** Whether this takes up a carry that was interrupted. */
  resumed: boolean;
  /** The folders that it is about. */
  folders: string[];
}

export function outcomeOf(plan: Plan, applied: boolean, resumed = false): Outcome {
  const changes = plan.writes.flatMap(({ summary }) => summary ?? []);
  return {
    changed: changesIn(plan),
    applied,
    counts: plan.counts,
    title: plan.title,
    changes,
    notes: plan.notes,
    resumed,
    folders: plan.subjects,
  };
}

/** The command that finishes what a journal has left unfinished. */
export const finishingCommand = (root: Root, journal: Journal): string =>
  journal.state === 'undoing' ? suggest(root, 'undo') : suggest(root, ...journal.command);

export async function underBarrier<T>(root: Root, work: (barrier: Barrier) => Promise<T>): Promise<T> {
  const barrier = takeBarrier(root, 'carry');
  try {
    return await work(barrier);
  } finally {
    barrier.release();
  }
}

export function stopped(root: Root, journal: Journal, error: unknown): Refusal {
  const message = `${describeError(error)}\nThis stopped part-way, and nothing is lost. Mend the cause, and run it again to finish.`;
  return new Refusal(message, finishingCommand(root, journal));
}

async function applyRest(
  request: CarryRequest,
  journal: Journal,
  plan: Plan,
  barrier: Barrier,
): Promise<void> {
  const { root, progress, warn } = request;
  try {
    for (const [index, write] of plan.writes.entries()) {
      if (index < journal.done) continue;
      progress(`Writing ${index + 1} of ${plan.writes.length}`);
      await write.apply({ root, barrier, progress, warn });
      recordProgress(journal, { state: 'applying', done: index + 1 });
    }
    recordProgress(journal, { state: 'applied', done: plan.writes.length });
  } catch (error) {
    throw stopped(root, journal, error);
  }
}

/** The unfinished carry that this request would run into. It refuses unless the request can finish that. */
function unfinishedFor(step: CarryStep, request: CarryRequest): Journal | undefined {
  const { root, cwd, from, command } = request;
  const asked = from === undefined ? [cwd] : [cwd, from];
  const journal = readJournals(root, request.warn).find((candidate) => {
    const touched = [...candidate.subjects, ...(candidate.shifts ?? []).map((shift) => shift.from)];
    const overlaps = touched.some(
      (path) => path === root.path || asked.some((own) => contains(path, own) || contains(own, path)),
    );
    return isUnfinished(candidate) && candidate.step === step.name && overlaps;
  });
  if (!journal) return undefined;
  const isSame = journal.command.join('\0') === command.join('\0');
  const mayFinish = request.automatic ? journal.automatic : isSame || request.transfer === undefined;
  if (journal.state === 'applying' && mayFinish) return journal;
  throw new Refusal(
    `Another carry is unfinished here: ${journal.title}. Finish that first.`,
    finishingCommand(root, journal),
  );
}

async function finish(step: CarryStep, request: CarryRequest, journal: Journal): Promise<Outcome> {
  const plan = planOf(journal, step);
  const rest = { ...plan, changed: undefined, writes: plan.writes.slice(journal.done) };
  preflight(request.root, rest.writes);
  if (!request.apply) return outcomeOf(rest, false, true);
  await underBarrier(request.root, async (barrier) => {
    // Its first run may have been at work still.
    const current = readJournal(journal.file);
    if (current.state !== 'applying') return;
    step.check?.(request, rest, 'apply', current.startedMs);
    await applyRest(request, current, plan, barrier);
  });
  return outcomeOf(plan, true, true);
}

async function planAndApply(
  step: CarryStep,
  request: CarryRequest,
  stamp: string,
): Promise<Outcome | 'stale'> {
  const { root } = request;
  const isStale = (): boolean => journalsStamp(root) !== stamp;
  let plan: Plan;
  // Planning takes no barrier, so that a refusal or a dry run writes nothing at all.
  try {
    request.progress('Planning');
    plan = await step.plan(request);
    if (plan.writes.length > 0) preflight(root, plan.writes);
  } catch (error) {
    if (isStale()) return 'stale';
    throw error;
  }
  if (plan.writes.length === 0 || !request.apply) return outcomeOf(plan, request.apply);
  return underBarrier(root, async (barrier) => {
    if (isStale()) return 'stale';
    step.check?.(request, plan, 'apply', Date.now());
    await applyRest(request, startJournal(step, request, plan), plan, barrier);
    return outcomeOf(plan, true);
  });
}

/** Plans a step and, if asked to, applies it. An interrupted carry of the same thing is finished instead. */
export async function runCarry(step: CarryStep, request: CarryRequest): Promise<Outcome> {
  // Another carry that gets in between makes a plan stale, and it is made again.
  for (;;) {
    const stamp = journalsStamp(request.root);
    const unfinished = unfinishedFor(step, request);
    const outcome = await (unfinished
      ? finish(step, request, unfinished)
      : planAndApply(step, request, stamp));
    if (outcome !== 'stale') return outcome;
  }
}
