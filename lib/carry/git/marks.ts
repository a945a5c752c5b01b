import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import * as v from 'valibot';
import { projectMarkFile } from '../../checkout/project-mark.ts';
import { findProject, type Repository } from '../../checkout/project.ts';
import { type Mark, markText, newMark, readMark } from '../../paths/mark.ts';
import { shifted, shiftOf } from '../../paths/shift.ts';
import { makePrivateFolder, replaceFile } from '../../system/durable.ts';
import { exists } from '../../system/files.ts';
import { LIMITS } from '../../system/limits.ts';
import { readText } from '../../system/read.ts';
import type { Draft } from '../../writes/draft.ts';
import { makeFolder } from '../../writes/folder.ts';
import { absolutePath, defineWrite } from '../../writes/write.ts';
import type { Tree } from '../steps/project/tree.ts';

const schema = v.object({
  file: absolutePath,
  path: absolutePath,
  id: v.string(),
  before: v.optional(v.string()),
});

export const publish = defineWrite('mark', schema, {
  summary: ({ path }) => `mark ${path} as live`,
  paths: ({ file }) => [file],
  *apply({ file, path, id }) {
    makePrivateFolder(dirname(file));
    yield* replaceFile(file, markText(newMark(path, id)));
  },
  *undo({ file, before }) {
    if (before === undefined) rmSync(file, { force: true });
    else if (exists(dirname(file))) yield* replaceFile(file, before);
  },
});

/** A repository in the tree. `repository` is where it is at this moment. */
export interface TreeRepository {
  oldPath: string;
  repository: Repository;
  mark: Mark | undefined;
}

export const repositoriesIn = (tree: Tree): TreeRepository[] =>
  tree.gitFolders.flatMap((oldPath) => {
    const repository = findProject(tree.present(oldPath));
    if (repository.kind !== 'repository' || repository.path !== tree.present(oldPath)) return [];
    return [{ oldPath, repository, mark: readMark(projectMarkFile(repository.commonDir)) }];
  });

/** A moved repository keeps its id, and a copy gets its own. `hasCarried` says whether an unmarked one needs a mark. */
export function carryMarks(
  tree: Tree,
  draft: Draft,
  repositories: TreeRepository[],
  hasCarried: boolean,
): void {
  for (const { oldPath, repository, mark } of repositories) {
    const path = shifted(tree.shifts, oldPath);
    const shift = shiftOf(tree.shifts, mark?.path ?? oldPath);
    if (mark?.path === path || (!mark && !hasCarried)) continue;
    if (!shift || (mark && shifted(tree.shifts, mark.path) !== path)) {
      draft.note(
        `${path} was at ${mark?.path} before, and has not been carried from there. Run \`rootbound carry\` in it.`,
      );
      continue;
    }
    const present = projectMarkFile(repository.commonDir);
    const file = tree.pending ? shifted(tree.shifts, present) : present;
    // Its git folder lies outside the tree, and so is the original's as well.
    if (shift.mode !== 'move' && !shiftOf(tree.shifts, tree.former(present))) continue;
    if (!exists(dirname(present)) && !draft.isTaken(dirname(file)))
      draft.add(makeFolder({ path: dirname(file), mode: 0o700 }));
    const id = mark && shift.mode === 'move' ? mark.id : crypto.randomUUID();
    draft.add(publish({ file, path, id, before: readText(present, LIMITS.configFile) }));
  }
}
