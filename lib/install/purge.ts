import { finishingCommand } from '../carry/engine.ts';
import { isUnfinished, readJournals } from '../carry/journal.ts';
import { findProject, repositoryState } from '../checkout/project.ts';
import { withExistingTable } from '../ledger/table.ts';
import { exists } from '../paths/real.ts';
import { Refusal } from '../paths/refusal.ts';
import { plural } from '../paths/text.ts';
import { readRegistry } from '../store/registry.ts';
import { rootStanding } from '../store/root-mark.ts';
import { type Root, statePath } from '../store/root.ts';

/** The marks and code indexes of this root's projects. A copy of a root shares those with its original. */
function projectStates(root: Root, cwd: string): string[] {
  if (rootStanding(root).kind === 'copy') return [];
  const projects = [cwd, ...readRegistry(root).projects.map(({ path }) => path)]
    .filter(exists)
    .map(findProject);
  return projects.flatMap((project) =>
    project.kind === 'repository' ? repositoryState(project.commonDir) : [],
  );
}

/** Only its journal can finish a carry that stopped part-way, so that must not go. */
function countJournals(root: Root): number {
  const journals = readJournals(root, (warning) => {
    throw new Refusal(`${warning}\nTo purge all the same, delete that file first.`);
  });
  const unfinished = journals.find(isUnfinished);
  if (!unfinished) return journals.filter(({ state, final }) => state === 'applied' && !final).length;
  throw new Refusal(
    `The carry in ${unfinished.file} is unfinished, and purging would leave it half done. Finish it first.`,
    finishingCommand(root, unfinished),
  );
}

/** The folders that hold rootbound's state, and what is lost with them. No transcript is in any of them. */
export function planPurge(root: Root, cwd: string): { folders: string[]; losses: string[] } {
  const undoable = countJournals(root);
  const unknown = withExistingTable(root, (table) => table.count("state = 'consumed'")) ?? 0;
  return {
    folders: [...new Set([...projectStates(root, cwd), statePath(root)])],
    losses: [
      ...(undoable > 0 ? [`Dropped ${plural(undoable, 'carry journal')}, so there is no undo.`] : []),
      ...(unknown > 0
        ? [`Dropped ${plural(unknown, 'UNKNOWN slot')}: those calls may or may not have run.`]
        : []),
    ],
  };
}
