// Unpacks a bundle into a private folder, and runs the import step on it.
import { findProject } from '../../checkout/project.ts';
import { Refusal } from '../../system/refusal.ts';
import { type BundleSource, unpackBundle } from './unpack.ts';
import { type Outcome, runCarry } from '../engine.ts';
import { concerns, readJournals } from '../journal.ts';
import { withStaging } from '../staging-folder.ts';
import type { CarryContext, ImportRequest } from '../step.ts';
import { importStep } from './import-step.ts';

interface ImportOptions {
  /** Undefined to do no more than finish an interrupted import. */
  open: (() => BundleSource) | undefined;
  force: boolean;
  /** The words after `rootbound` that the user typed. */
  words: string[];
}

export async function importBundle(
  context: CarryContext,
  { open, force, words }: ImportOptions,
): Promise<Outcome> {
  const { root, apply, progress } = context;
  const cwd = findProject(context.cwd).path;
  // What an interrupted import needs is staged already, and a pipe could not be read again.
  const run = (arrival: ImportRequest['arrival']): Promise<Outcome> =>
    runCarry(importStep, { ...context, cwd, kind: 'import', command: ['import', '-C', cwd], arrival });
  const isInterrupted = readJournals(root, () => {}).some(
    (journal) => journal.step === importStep.name && journal.state === 'applying' && concerns(journal, cwd),
  );
  const finished = isInterrupted ? await run(undefined) : undefined;
  if (finished && (!open || !apply)) return finished;
  if (!open) throw new Refusal(`No import is unfinished in ${cwd}. Name a bundle, or - for stdin.`);
  // The bundle need not be the one of the interrupted import.
  const outcome = await withStaging(root, async (staging) =>
    run({ bundle: await unpackBundle(open(), staging, progress), staging, force, words }),
  );
  if (!finished) return outcome;
  return outcome.changed === 0
    ? finished
    : { ...outcome, resumed: true, notes: [...finished.notes, ...outcome.notes] };
}
