import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { finishingCommand } from '../carry/engine.ts';
import { isUnfinished, leftoversOf, readJournals } from '../carry/journal.ts';
import { findProject, repositoryState } from '../checkout/project.ts';
import { indexedProjects } from '../code/index/projects.ts';
import { isLedgerDamaged } from '../ledger/damage.ts';
import { withExistingTable } from '../ledger/table.ts';
import { savesFolder } from '../saves/marks.ts';
import { countSavePoints } from '../saves/store.ts';
import { readRegistry } from '../store/registry.ts';
import { rootStanding } from '../store/root-mark.ts';
import { type Root, statePath } from '../store/root.ts';
import { exists, namesIn } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { plural, shellCommand } from '../system/text.ts';

/** A copy of a root shares its repositories with its original, so it has none of its own. */
function ownRepositories(root: Root, cwd: string): string[] {
  if (rootStanding(root).kind === 'copy') return [];
  const known = [...readRegistry(root).projects, ...indexedProjects(root)].flatMap(({ path }) => path ?? []);
  const projects = [cwd, ...known].filter(exists).map(findProject);
  return [
    ...new Set(projects.flatMap((project) => (project.kind === 'repository' ? project.commonDir : []))),
  ];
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

/** What carries have kept aside. No other command will name it after a purge. */
function describeKeptFiles(root: Root, repositories: string[]): string[] {
  const journals = readJournals(root, () => {});
  const undoneImports = journals.filter(({ state, staging }) => state === 'undone' && staging !== undefined);
  const dropped = repositories
    .map((commonDir) => join(repositoryState(commonDir), 'dropped-worktrees'))
    .filter(exists);
  return [
    ...undoneImports.map(({ title }) => `Dropped the files that were kept when this was undone: ${title}.`),
    ...dropped.map((folder) => `Dropped ${folder}, a copy of git's entries for the original's worktrees.`),
    ...new Set(
      journals
        .flatMap(leftoversOf)
        .map((path) => `Kept ${path}, which a carry has left. It may hold files that are nowhere else.`),
    ),
  ];
}

/** The common dirs in which the root has state, and what a purge would lose. It refuses one that is not safe. */
export function planPurge(
  root: Root,
  cwd: string,
): { repositories: string[]; hasSavePoints: boolean; losses: string[] } {
  const undoable = countJournals(root);
  const isDamaged = isLedgerDamaged(root);
  const unknown = isDamaged ? 0 : (withExistingTable(root, (table) => table.unknown().length) ?? 0);
  const repositories = ownRepositories(root, cwd);
  return {
    repositories,
    hasSavePoints:
      countSavePoints(root) > 0 || namesIn(savesFolder(root)).some((name) => name.includes('.damaged-')),
    losses: [
      ...describeKeptFiles(root, repositories),
      ...(undoable > 0 ? [`Dropped ${plural(undoable, 'carry journal')}, so there is no undo.`] : []),
      ...(isDamaged
        ? ['Dropped a damaged ledger, with any UNKNOWN slots in it: those calls may or may not have run.']
        : []),
      ...(unknown > 0
        ? [`Dropped ${plural(unknown, 'UNKNOWN slot')}: those calls may or may not have run.`]
        : []),
    ],
  };
}

/** `folder` is what the user is told to delete. */
export const describeKeptSaves = (root: Root, folder = savesFolder(root)): string =>
  `Kept the save points in ${savesFolder(root)}, which may hold the only copy of discarded work. ` +
  `\`rootbound saves\` and \`restore\` still read them. To delete them too:\n  ${shellCommand(['rm', '-r', '--', folder])}`;

/** Deletes the root's state, but for save points: they may hold the only copy of someone's work. Returns notes. */
export function purgeState(root: Root, hasSavePoints: boolean): string[] {
  const folder = savesFolder(root);
  const paths = hasSavePoints
    ? namesIn(statePath(root)).map((name) => statePath(root, name))
    : [statePath(root)];
  for (const path of paths) if (path !== folder) rmSync(path, { recursive: true });
  return hasSavePoints ? [describeKeptSaves(root, statePath(root))] : [];
}
