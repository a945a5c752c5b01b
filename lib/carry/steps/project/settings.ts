// What the agents need to know in order to carry their settings.
import { dirname, join, relative, resolve } from 'node:path';
import type { CarryOrder, ProjectFile } from '../../../agents/contract/sessions.ts';
import { gitText, placeAt } from '../../../checkout/git.ts';
import { listWorktrees, readGitPointer } from '../../../checkout/pointers.ts';
import { contains } from '../../../paths/containment.ts';
import { type Shift, shifted, shiftOf } from '../../../paths/shift.ts';
import type { Root } from '../../../store/root.ts';
import { exists, isFolder, realPath } from '../../../system/files.ts';
import type { Tree } from './tree.ts';

/** The folders that may hold an agent's project settings, by their old paths. A move's outer worktrees count. */
export function settingsFolders(tree: Tree, cwds: string[]): string[] {
  const inside = [...tree.shifts.map(({ from }) => from), ...tree.gitFolders, ...cwds].filter((path) =>
    shiftOf(tree.shifts, path),
  );
  const outside = tree.gitFolders
    .filter((folder) => shiftOf(tree.shifts, folder)?.mode === 'move')
    .flatMap((folder) =>
      listWorktrees(join(tree.present(folder), '.git')).map(({ path }) => tree.former(path)),
    );
  return [...new Set([...inside, ...outside])];
}

/** A worktree's pointer may not be mended yet, so git is told where its folder is. */
function isTracked(root: Root, tree: Tree, file: string): boolean {
  let top = dirname(file);
  for (; !exists(join(top, '.git')); top = dirname(top)) if (top === '/') return false;
  const gitDir = tree.present(resolve(top, readGitPointer(top) ?? '.git'));
  const args = [
    `--git-dir=${gitDir}`,
    '--work-tree=.',
    '--literal-pathspecs',
    'ls-files',
    '--',
    relative(top, file),
  ];
  return gitText(placeAt(root, top), args, { accept: [128], settings: ['core.fsmonitor=false'] }) !== '';
}

export function settingsOrder(
  root: Root,
  tree: Tree,
  folders: string[],
): Pick<CarryOrder, 'vacates' | 'projectFiles'> {
  const isOwn = (path: string): boolean => tree.shifts.some(({ from }) => contains(tree.present(from), path));
  const projectFile = (source: string): ProjectFile => ({
    source,
    file: tree.pending ? shifted(tree.shifts, source) : source,
    isShared: !isOwn(source),
    isTracked: () => isTracked(root, tree, source),
  });
  return {
    // Another project may have come to the old path since a plain `mv`. A copy of the home has left it for good.
    vacates: ({ from, to, mode }: Shift) =>
      mode === 'move' &&
      (tree.pending ||
        tree.shifts.some((shift) => shift.from === from && shift.mode !== 'move') ||
        !isFolder(from) ||
        realPath(from) === to),
    projectFiles: (name) =>
      [
        ...new Set(
          folders
            .map((folder) => join(tree.present(folder), name))
            .filter(exists)
            .map(realPath),
        ),
      ].map(projectFile),
  };
}
