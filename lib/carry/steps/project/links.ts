// The paths with which git ties a checkout and its git folder together.
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { readCoreSetting, readGitFile, readGitPointer } from '../../../checkout/pointers.ts';
import { shifted, shiftOf } from '../../../paths/shift.ts';
import { exists, realPath } from '../../../system/files.ts';
import { replace } from '../../../writes/replace.ts';
import type { Write } from '../../../writes/write.ts';
import type { Tree } from './tree.ts';

/** `file` and `target` are old paths. */
export interface Link {
  file: string;
  target: string;
  written: string;
  /** The passage of the file that holds the path, and the same for another path. */
  passage: string;
  passageFor: (path: string) => string;
}

function targetOf(tree: Tree, file: string, written: string): string {
  const old = resolve(dirname(file), written);
  if (tree.pending) return realPath(old);
  if (isAbsolute(written)) return shiftOf(tree.shifts, old) ? old : tree.former(old);
  // A relative link may have been mended already.
  const current = resolve(dirname(tree.present(file)), written);
  return !exists(tree.present(old)) && exists(current) ? tree.former(current) : old;
}

function link(
  tree: Tree,
  file: string,
  written: string | undefined,
  passageFor: Link['passageFor'],
  passage?: string,
): Link | undefined {
  if (written === undefined) return undefined;
  return {
    file,
    written,
    target: targetOf(tree, file, written),
    passage: passage ?? passageFor(written),
    passageFor,
  };
}

/** `<checkout>/.git`, to its git folder. */
export const pointerOf = (tree: Tree, checkout: string): Link | undefined =>
  link(tree, join(checkout, '.git'), readGitPointer(tree.present(checkout)), (path) => `gitdir: ${path}`);

/** `<git folder>/gitdir`, to a linked worktree's `.git`. */
export const backPointerOf = (tree: Tree, gitDir: string): Link | undefined =>
  link(tree, join(gitDir, 'gitdir'), readGitFile(tree.present(join(gitDir, 'gitdir'))), (path) => path);

/** `core.worktree`, to a submodule's checkout, or `core.hooksPath`, which Claude Code makes absolute. */
export function settingOf(tree: Tree, gitDir: string, key: 'worktree' | 'hooksPath'): Link | undefined {
  const written = readCoreSetting(tree.present(gitDir), key);
  // A relative hooks path starts at the checkout, and so needs no repair.
  if (written === undefined || (key === 'hooksPath' && !shiftOf(tree.shifts, written))) return undefined;
  const quoted = (path: string): string =>
    /^[^"\\#;]*$/.test(path) ? path : `"${path.replace(/["\\]/g, '\\$&')}"`;
  for (const file of [join(gitDir, 'config.worktree'), join(gitDir, 'config')]) {
    const passage = new RegExp(`(?<=^[ \\t]*)${key}[ \\t]*=.*`, 'im').exec(
      readGitFile(tree.present(file)) ?? '',
    )?.[0];
    if (passage !== undefined)
      return link(tree, file, written, (path) => `${key} = ${quoted(path)}`, passage);
  }
  return undefined;
}

/** The write that makes a link lead to `wanted` from its new place, if it would not. A relative one stays relative. */
export function repoint(
  tree: Tree,
  { file: old, written, passage, passageFor }: Link,
  wanted: string,
): Write[] {
  const file = shifted(tree.shifts, old);
  if (resolve(dirname(file), written) === wanted) return [];
  return [
    replace({
      file,
      before: passage,
      after: passageFor(isAbsolute(written) ? wanted : relative(dirname(file), wanted)),
    }),
  ];
}
