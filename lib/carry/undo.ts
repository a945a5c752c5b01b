import { dirname } from 'node:path';
import { findProject } from '../checkout/project.ts';
import { contains } from '../paths/containment.ts';
import { suggest } from '../store/suggest.ts';
import { removeAbandonedBeside } from '../system/durable.ts';
import { isFolder, realPath } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { folderOf, type Outcome, outcomeOf, stopped, underBarrier, writeContext } from './engine.ts';
import {
  begunIn,
  concerns,
  isUnfinished,
  type Journal,
  phasesOf,
  planOf,
  readJournal,
  readJournals,
  receiptsOf,
  recordProgress,
} from './journal.ts';
import { runPhase } from '../writes/phases.ts';
import { pathsToWrite, preflight } from './preflight.ts';
import type { CarryContext, Plan } from './step.ts';
import { journalledStep } from './steps/index.ts';

interface UndoRequest extends CarryContext {
  retired?: boolean | undefined;
}

const undoContext = ({ root }: UndoRequest, { startedMs, done }: Journal, index: number) => ({
  root,
  startedMs,
  isDone: index < done,
});

/** Where a carry can be undone from. An unfinished copy may have nothing but its original yet. */
const foldersOf = ({ state, subjects, shifts = [] }: Journal): string[] =>
  state === 'applying' ? [...subjects, ...shifts.map(({ from }) => from)] : subjects;

function lastCarry({ root, cwd, warn }: UndoRequest): Journal {
  const journals = readJournals(root, warn).filter(
    ({ state, done }) => state !== 'undone' && !(state === 'abandoned' && done === 0),
  );
  const here = [cwd, findProject(cwd).path];
  // The folder of an unfinished carry may be on its way, so such a carry is found from above it too.
  const unfinished = journals.filter(
    (journal) => isUnfinished(journal) && here.some((path) => concerns(journal, path)),
  );
  const found =
    unfinished.find(({ state }) => state === 'undoing') ??
    journals.findLast((candidate) =>
      foldersOf(candidate).some((folder) => here.some((path) => contains(folder, path))),
    ) ??
    unfinished.at(-1) ??
    journals.findLast(({ subjects }) => subjects.includes(root.path));
  if (found?.state === 'abandoned') throw new Refusal(`"${found.title}" was abandoned, and has no undo.`);
  if (found) return found;
  const latest = journals.findLast(({ state }) => state !== 'abandoned');
  if (!latest) throw new Refusal(`There is no carry to undo in ${root.path}.`);
  throw new Refusal(
    `${cwd} has no carry to undo. The last one elsewhere was: ${latest.title}.`,
    suggest(root, 'undo', '-C', foldersOf(latest).find(isFolder) ?? folderOf(latest)),
  );
}

function refuseToDropLaterWork(request: UndoRequest, journal: Journal, { writes }: Plan): void {
  const receipts = receiptsOf(journal);
  const lastWriter = new Map(
    writes.flatMap(({ paths }, index) => paths.map((path) => [path, index] as const)),
  );
  for (const [index, write] of writes.entries()) {
    const isWrittenLater = (path: string): boolean => (lastWriter.get(path) ?? -1) > index;
    const path = write.laterWork({ ...undoContext(request, journal, index), receipts, isWrittenLater });
    if (path === undefined) continue;
    const [shift] = journal.shifts ?? [];
    const wayBack =
      shift?.mode === 'move' && !shift.removed
        ? suggest(request.root, 'mv', shift.to, shift.from)
        : undefined;
    throw new Refusal(`Cannot undo "${journal.title}": that would drop later work in ${path}.`, wayBack);
  }
}

/** Reverses the last carry of the project that `cwd` is in, phase by phase from the last. */
export async function undoCarry(request: UndoRequest): Promise<Outcome> {
  const { root, progress, retired = false } = request;
  const journal = lastCarry(request);
  if (journal.final) throw new Refusal(`"${journal.title}" has no undo.`);
  const step = journalledStep(journal.step);
  const whole = planOf(journal, step);
  const plan = { ...whole, writes: whole.writes.slice(0, begunIn(journal)), notes: [] };
  const check = (): void => {
    preflight(root, plan.writes);
    const { startedMs, done } = journal;
    step.check?.(plan, { root, action: 'undo', startedMs, done, receipts: receiptsOf(journal), retired });
    refuseToDropLaterWork(request, journal, plan);
  };
  if (!request.apply) {
    check();
    return outcomeOf(plan, false);
  }
  await underBarrier(root, (barrier) => {
    const { state, done } = readJournal(journal.file);
    if (state !== journal.state || done !== journal.done)
      throw new Refusal(`"${journal.title}" has just changed. Try again.`);
    check();
    const [context, before] = [writeContext(request, journal, plan, barrier), { ...journal }];
    try {
      const unsure = plan.writes.slice(before.done).flatMap(pathsToWrite).map(realPath);
      for (const path of new Map(unsure.map((each) => [dirname(each), each])).values())
        removeAbandonedBeside(path);
      let begun = 0;
      for (const { start, end } of phasesOf(journal).toReversed()) {
        if (start >= plan.writes.length) continue;
        recordProgress(journal, { state: 'undoing', done: start });
        const writes = plan.writes.slice(start, end).toReversed();
        // A folder goes only after what was put into it.
        const groups = [
          writes.filter(({ sharesPhase }) => !sharesPhase),
          writes.filter(({ sharesPhase }) => sharesPhase),
        ];
        runPhase(groups, (write) => {
          progress(`Undoing ${++begun} of ${plan.writes.length}`);
          return write.undo({ ...context, ...undoContext(request, before, start) });
        });
      }
      recordProgress(journal, { state: 'undone', done: 0 });
    } catch (error) {
      throw stopped(root, journal, plan, error);
    }
  });
  return outcomeOf(plan, true);
}
