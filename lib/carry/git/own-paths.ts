// What in a project leads to the project by its path: symlinks, which follow it, and Python environments, which cannot.
import { accessSync, constants, existsSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { listWorktrees, readGitFile } from '../../checkout/pointers.ts';
import { type Shift, shifted, shiftOf } from '../../paths/shift.ts';
import { isFinderFile, namesIn, realEntry } from '../../system/files.ts';
import { unlessMissing } from '../../system/refusal.ts';
import { plural, printable, shellCommand } from '../../system/text.ts';
import type { Draft } from '../../writes/draft.ts';
import { relink } from '../../writes/relink.ts';
import { survey, type Tree } from '../steps/project/tree.ts';

const MOST_NAMED = 10;

/** A move's worktrees that stay where they are often link to its `.env` or its `node_modules`. */
const symlinksOutside = (tree: Tree): (string | Buffer)[] =>
  tree.gitFolders
    .filter((folder) => shiftOf(tree.shifts, folder)?.mode === 'move')
    .flatMap((folder) => [join(tree.present(folder), '.git'), tree.present(folder)].flatMap(listWorktrees))
    .filter(({ path }) => !shiftOf(tree.shifts, tree.former(path)))
    .flatMap(({ path }) => survey(path, { skipsRebuilt: true }).symlinks);

/** The old path that a link's text names. It may reach the project through another link, as through /tmp on macOS. */
function targetOf(shifts: Shift[], oldLink: string, written: string): string {
  const named = resolve(dirname(oldLink), written);
  try {
    return shiftOf(shifts, named) || !shiftOf(shifts, realEntry(named)) ? named : realEntry(named);
  } catch {
    // A loop of links, or a folder that may not be read.
    return named;
  }
}

function mayReplace(link: string): boolean {
  try {
    accessSync(dirname(link), constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Returns a note if the link cannot follow. */
function carrySymlink(tree: Tree, draft: Draft, present: string | Buffer, shifts: Shift[]): string[] {
  const [old, before] = [tree.former(present.toString()), unlessMissing(() => readlinkSync(present))];
  if (before === undefined) return [];
  const [link, target] = [shifted(shifts, old), targetOf(shifts, old, before)];
  const [leadsTo, wanted] = [resolve(dirname(link), before), shifted(shifts, target)];
  if (leadsTo === wanted) return [];
  const isText = typeof present === 'string' && !before.includes('\uFFFD');
  if (wanted !== target && isText && mayReplace(present)) {
    const after = isAbsolute(before) ? wanted : relative(dirname(link), wanted) || '.';
    draft.links.set(link, after);
    draft.add(relink({ link, before, after }));
  } else if (wanted !== target || (tree.pending && existsSync(target))) {
    return [printable(`Left alone: the symlink ${link}, which leads to ${leadsTo} and not to ${wanted}.`)];
  }
  return [];
}

/** All that `python -m venv` and uv put at the top of an environment. */
const ENVIRONMENT_PARTS =
  /^(bin|etc|include|lib|lib64|man|share|pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|\.lock)$/;

/** Clearing an environment deletes its whole folder, so that is suggested only for one that holds nothing else. */
function remakingCommand(present: string, folder: string): string | undefined {
  const settings = readGitFile(join(present, 'pyvenv.cfg'));
  if (!settings || !namesIn(present).every((name) => ENVIRONMENT_PARTS.test(name) || isFinderFile(name)))
    return undefined;
  const python = join(folder, 'bin/python');
  return shellCommand(
    /^uv *=/m.test(settings)
      ? ['uv', 'venv', '--clear', '--python', python, folder]
      : [python, '-m', 'venv', '--clear', folder],
  );
}

function nameEnvironment(tree: Tree, draft: Draft, present: string): void {
  const old = tree.former(present);
  const folder = shifted(tree.shifts, old);
  // It may have been made again already.
  const script = readGitFile(join(present, 'bin/activate')) ?? '';
  if (script.includes(folder) && !script.includes(old)) return;
  const fault =
    shiftOf(tree.shifts, old)?.mode === 'move'
      ? `look for it at ${old}, and fail`
      : `act on the original, ${old}`;
  const command = remakingCommand(present, folder);
  draft.note(
    printable(`${folder} is a Python environment. Its \`activate\`, \`pip\` and other scripts ${fault}. `) +
      `Make it again, and then install its packages${command ? `:\n  ${printable(command)}` : '.'}`,
  );
}

/** Plan it before every other write in the tree, since those may go through a link. */
export function carryOwnPaths(tree: Tree, draft: Draft): void {
  const moves = tree.shifts.filter(({ mode }) => mode === 'move');
  const notes = [
    ...tree.symlinks.flatMap((link) => carrySymlink(tree, draft, link, tree.shifts)),
    ...symlinksOutside(tree).flatMap((link) => carrySymlink(tree, draft, link, moves)),
  ];
  for (const note of notes.slice(0, MOST_NAMED)) draft.note(note);
  if (notes.length > MOST_NAMED)
    draft.note(`The same goes for ${plural(notes.length - MOST_NAMED, 'more symlink')}.`);
  for (const folder of tree.environments) nameEnvironment(tree, draft, folder);
}
