import { type Barrier, takeBarrier } from '../store/barrier.ts';
import { type Root, statePath } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { flush } from '../system/flush.ts';
import { nearestExisting } from '../system/mounts.ts';
import { describeError, Refusal } from '../system/refusal.ts';
import type { WriteContext } from '../writes/write.ts';
import { journalsStamp } from './journal-files.ts';
import {
  begunIn,
  changesIn,
  concerns,
  isUnfinished,
  type Journal,
  phasesOf,
  planOf,
  readJournal,
  readJournals,
  receiptsOf,
  recordProgress,
  startJournal,
  summariesOf,
} from './journal.ts';
import { inPhases, runPhase } from '../writes/phases.ts';
import { preflight } from './preflight.ts';
import {
  type CarryContext,
  type CarryRequest,
  type CarryStep,
  isTransfer,
  type Plan,
  typedOrigin,
} from './step.ts';
import { transferIn } from './steps/project/transfer.ts';
import { describeStaged } from './whereabouts.ts';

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
  overview?: string[] | undefined;
}

export function outcomeOf(plan: Plan, applied: boolean, resumed = false): Outcome {
  return {
    changed: changesIn(plan),
    applied,
    counts: plan.counts,
    title: plan.title,
    changes: summariesOf(plan),
    notes: plan.notes,
    resumed,
    folders: plan.subjects,
    overview: plan.overview,
  };
}

/** A folder from which commands find a carry, though its own may be on the way. */
export const folderOf = ({ subjects, shifts = [] }: Journal): string =>
  [...subjects, ...shifts.map(({ from }) => from)]
    .map(nearestExisting)
    .toSorted((a, b) => b.length - a.length)[0] ?? '/';

/** The command that finishes what a journal has left unfinished. */
export const finishingCommand = (root: Root, journal: Journal): string =>
  suggest(root, ...(journal.state === 'undoing' ? ['undo', '-C', folderOf(journal)] : journal.command));

export const abandoningCommand = (root: Root, journal: Journal): string =>
  suggest(root, 'carry', '--abandon', '-C', folderOf(journal));

export async function underBarrier<T>(root: Root, work: (barrier: Barrier) => T | Promise<T>): Promise<T> {
  const barrier = takeBarrier(root, 'carry');
  try {
    return await work(barrier);
  } finally {
    barrier.release();
  }
}

export function stopped(root: Root, journal: Journal, plan: Plan, error: unknown): Refusal {
  const lines = [
    describeError(error),
    ...plan.writes.slice(journal.done, begunIn(journal)).flatMap(describeStaged),
    'This stopped part-way, and nothing is lost. Mend the cause, and run it again to finish. To give it up instead:',
    `  ${abandoningCommand(root, journal)}`,
  ];
  return new Refusal(lines.join('\n'), finishingCommand(root, journal));
}

/** What the writes of a plan are given. Their notes are added to the plan's. */
export const writeContext = (
  { root, progress, warn }: CarryContext,
  journal: Journal,
  plan: Plan,
  barrier: Barrier,
): WriteContext => ({
  root,
  barrier,
  receipts: receiptsOf(journal),
  progress,
  warn,
  note: (text) => void plan.notes.push(text),
});

/** `plan` has its writes in the journal's order. */
function applyRest(request: CarryRequest, journal: Journal, plan: Plan, barrier: Barrier): void {
  const context = writeContext(request, journal, plan, barrier);
  let begun = journal.done;
  try {
    for (const { start, end } of phasesOf(journal).filter((phase) => phase.end > journal.done)) {
      runPhase([plan.writes.slice(start, end)], (write) => {
        request.progress(`Writing ${++begun} of ${plan.writes.length}`);
        return write.apply(context);
      });
      if (end < plan.writes.length) recordProgress(journal, { state: 'applying', done: end });
    }
    recordProgress(journal, { state: 'applied', done: plan.writes.length });
  } catch (error) {
    throw stopped(request.root, journal, plan, error);
  }
}

/** The unfinished carry that this request would run into. It refuses unless the request can finish that. */
function unfinishedFor(step: string, request: CarryRequest): Journal | undefined {
  const { root, cwd, command } = request;
  const asked = [cwd, typedOrigin(request) ?? cwd];
  const journal = readJournals(root, request.warn).find(
    (candidate) =>
      isUnfinished(candidate) &&
      (candidate.subjects.includes(root.path)
        ? candidate.step === step
        : asked.some((folder) => concerns(candidate, folder))),
  );
  if (!journal) return undefined;
  const isSame = journal.command.join('\0') === command.join('\0');
  const mayFinish = request.kind === 'automatic' ? journal.automatic : isSame || !isTransfer(request);
  if (journal.state === 'applying' && journal.step === step && mayFinish) return journal;
  throw new Refusal(
    `Another carry is unfinished here: ${journal.title}. Finish that first, or give it up:\n  ${abandoningCommand(root, journal)}`,
    finishingCommand(root, journal),
  );
}

type Checker = Pick<CarryStep, 'check' | 'kinds'>;

function checkBeforeApplying(step: Checker, request: CarryRequest, plan: Plan, journal?: Journal): void {
  step.check?.(plan, {
    root: request.root,
    action: 'apply',
    startedMs: journal?.startedMs ?? Date.now(),
    done: journal?.done ?? 0,
    receipts: journal && receiptsOf(journal),
    retired: request.kind === 'repair' && request.retired,
  });
}

async function finish(step: Checker, request: CarryRequest, journal: Journal): Promise<Outcome> {
  const plan = planOf(journal, step);
  const rest = { ...plan, changed: undefined, writes: plan.writes.slice(journal.done) };
  preflight(request.root, rest.writes);
  if (!request.apply) return outcomeOf(rest, false, true);
  await underBarrier(request.root, (barrier) => {
    // Its first run may have been at work still.
    const current = readJournal(journal.file);
    if (current.state === 'applied') return;
    if (current.state !== 'applying') throw new Refusal(`"${journal.title}" has just changed. Try again.`);
    checkBeforeApplying(step, request, plan, current);
    applyRest(request, current, plan, barrier);
  });
  return outcomeOf(plan, true, true);
}

async function planAndApply<Request extends CarryRequest>(
  step: CarryStep<Request>,
  request: Request,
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
  return underBarrier(root, (barrier) => {
    if (isStale()) return 'stale';
    checkBeforeApplying(step, request, plan);
    if (plan.staging !== undefined) flush([statePath(root, 'imports', plan.staging)]);
    // Nothing else is carried until the folder itself has arrived.
    const phases = inPhases(plan.writes, transferIn(plan)?.write);
    const journal = startJournal(step.name, request, plan, phases);
    applyRest(request, journal, { ...plan, writes: phases.flat() }, barrier);
    return outcomeOf(plan, true);
  });
}

/** Plans a step and, if asked to, applies it. An interrupted carry of the same thing is finished instead. */
export async function runCarry<Request extends CarryRequest>(
  step: CarryStep<Request>,
  request: Request,
): Promise<Outcome> {
  // Another carry that gets in between makes a plan stale, and it is made again.
  for (;;) {
    const stamp = journalsStamp(request.root);
    const unfinished = unfinishedFor(step.name, request);
    const outcome = await (unfinished
      ? finish(step, request, unfinished)
      : planAndApply(step, request, stamp));
    if (outcome !== 'stale') return outcome;
  }
}
