import { findProject } from '../checkout/project.ts';
import { suggest } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { abandoningCommand, type Outcome, underBarrier } from './engine.ts';
import {
  begunIn,
  concerns,
  isUnfinished,
  type Journal,
  planOf,
  readJournal,
  readJournals,
  recordProgress,
} from './journal.ts';
import type { CarryContext } from './step.ts';
import { journalledStep } from './steps/index.ts';
import { describeStaged } from './whereabouts.ts';

function unfinishedHere({ root, cwd, warn }: CarryContext): Journal {
  const unfinished = readJournals(root, warn).filter(isUnfinished);
  const here = unfinished.filter((journal) =>
    [cwd, findProject(cwd).path].some((folder) => concerns(journal, folder)),
  );
  const found = here.at(-1) ?? unfinished.findLast(({ subjects }) => subjects.includes(root.path));
  if (found) return found;
  const [other] = unfinished;
  if (!other) throw new Refusal(`No carry is unfinished in ${root.path}.`);
  throw new Refusal(
    `${cwd} has no unfinished carry. One elsewhere is: ${other.title}.`,
    abandoningCommand(root, other),
  );
}

function describeRest({ root }: CarryContext, journal: Journal): string[] {
  const { writes } = planOf(journal, journalledStep(journal.step));
  const listed = (label: string, from: number, to?: number): string[] => {
    const lines = writes.slice(from, to).flatMap(({ summaries }) => summaries);
    return lines.length > 0 ? [[label, ...lines].join('\n  ')] : [];
  };
  const ends = (journal.shifts ?? []).filter(({ removed }) => !removed);
  return [
    ...ends.flatMap(({ from, to }) =>
      [from, to].map((path) => `${path} ${exists(path) ? 'is there' : 'does not exist'}.`),
    ),
    ...writes.slice(journal.done, begunIn(journal)).flatMap(describeStaged),
    ...listed('These changes are in place:', 0, journal.done),
    ...listed('These may be made, or half made:', journal.done, begunIn(journal)),
    ...listed('These are not made:', begunIn(journal)),
    ...ends
      .filter(({ to }) => exists(to))
      .map(
        ({ from, to }) =>
          `If ${to} is the project, this plans the rest anew:\n  ${suggest(root, 'carry', '--from', from, '-C', to)}`,
      ),
  ];
}

/** Gives up this project's unfinished carry or undo. It changes nothing but the journal, and says what lies where. */
export function abandonCarry(context: CarryContext): Promise<Outcome> {
  const { file } = unfinishedHere(context);
  return underBarrier(context.root, () => {
    const journal = readJournal(file);
    if (!isUnfinished(journal)) throw new Refusal(`"${journal.title}" has just been finished.`);
    const notes = describeRest(context, journal);
    recordProgress(journal, { state: 'abandoned', done: journal.done });
    const title = `Abandoned, with nothing deleted: ${journal.title}`;
    return { title, changed: 0, applied: true, counts: {}, changes: [], notes, resumed: false, folders: [] };
  });
}
