// What a plan says about itself, beyond its writes.
import { dirname, join } from 'node:path';
import type { Placed } from '../../../agents/contract/relocation.ts';
import { findCheckout } from '../../../checkout/checkout.ts';
import { contains, repath } from '../../../paths/containment.ts';
import { shifted, shiftOf } from '../../../paths/shift.ts';
import { isFolder, realPath } from '../../../system/files.ts';
import { plural } from '../../../system/text.ts';
import type { Write } from '../../../writes/write.ts';
import { describeResidue, findResidue } from '../../residue.ts';
import type { Survey } from './survey.ts';
import type { Tree } from './tree.ts';

/** The git folders that the shifted checkouts use. A copy has no part in one that lies outside it. */
const gitFoldersOf = (tree: Tree): string[] =>
  [...tree.gitFolders, ...tree.shifts.map(({ from }) => from)].flatMap((old) => {
    const folder = tree.present(old);
    if (isFolder(join(folder, '.git'))) return [join(folder, '.git')];
    const { commonDir } = findCheckout(folder) ?? {};
    if (commonDir === undefined) return [];
    // Until it is mended, a worktree in a copy points to the original's folder.
    const former = tree.former(commonDir);
    if (shiftOf(tree.shifts, former)) return [tree.present(former)];
    return shiftOf(tree.shifts, old)?.mode === 'move' ? [commonDir] : [];
  });

/** Notes every place that will still name an old path once the draft's writes are made. */
export function noteResidue(survey: Survey, folders: string[]): void {
  const {
    draft,
    request: { root },
  } = survey;
  const shifts = survey.shifts.filter(
    ({ from, removed }) => !removed && survey.tree.shifts.some((shift) => shift.from === from),
  );
  const tree = { ...survey.tree, shifts };
  const destinations = new Map<string, string>();
  const writesOf = new Map<string, Write[]>();
  for (const write of draft.writes) {
    const file = write.paths.at(-1) ?? '';
    const source = draft.sourceOf(file);
    if (write.kind === 'move' || write.kind === 'copy') destinations.set(source, file);
    else writesOf.set(realPath(source), [...(writesOf.get(realPath(source)) ?? []), write]);
  }
  function pathAfter(file: string): string {
    for (let from = file; from !== '/'; from = dirname(from)) {
      const to = destinations.get(from);
      if (to !== undefined) return repath(file, from, to);
    }
    return file;
  }
  const residue = findResidue({
    root,
    shifts: tree.shifts,
    checkouts: folders.map((folder) => tree.present(folder)),
    gitFolders: [...new Set(gitFoldersOf(tree))],
    links: draft.links,
    pathAfter,
    textAfter: (file, text) =>
      (writesOf.get(file) ?? []).reduce((result, write) => write.preview(result), text),
  });
  draft.notes.push(...residue.map(describeResidue));
}

/** A line for each project, with the number of its sessions. A worktree's count with their repository's. */
export function overviewOf({ tree, repositories }: Survey, placed: Placed[]): string[] {
  const counts = new Map(repositories.map(({ oldPath }) => [shifted(tree.shifts, oldPath), 0]));
  for (const { session, cwd } of placed.filter((each) => !each.session.auxiliary)) {
    const commonDir = findCheckout(tree.pending ? session.cwd : cwd)?.commonDir;
    const owner = repositories.find(({ repository }) => repository.commonDir === commonDir);
    const project = owner
      ? shifted(tree.shifts, owner.oldPath)
      : ([...counts.keys()].findLast((path) => contains(path, cwd)) ?? cwd);
    counts.set(project, (counts.get(project) ?? 0) + 1);
  }
  return [...counts].map(([project, count]) => `${project}: ${plural(count, 'session')}`).sort();
}
