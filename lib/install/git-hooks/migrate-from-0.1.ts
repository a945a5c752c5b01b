// Release 0.1.0 kept its scripts in `.git/rootbound`, and moved the user's hooks to `.git/hooks.before-rootbound`.
// A sandboxed command can write in both, so a file there counts only where a read-only one says that it runs.
import { cpSync, lstatSync, readlinkSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readGitFile } from '../../checkout/pointers.ts';
import { repositoryState } from '../../checkout/project.ts';
import { exists, namesIn } from '../../system/files.ts';
import { blockIn, GIT_HOOKS, hasBlock, ownLines, removeBlock, writeIfChanged } from './block.ts';
import { defaultHooksFolder } from './folders.ts';
import { hookOf, plainHookFiles } from './plain.ts';
import { ALL_HOOKS, foreignFiles, includesRedirect } from './redirect.ts';

const KEPT = 'hooks.before-rootbound';

const oldDispatcherFile = (commonDir: string): string => join(repositoryState(commonDir), 'git-hook');

const oldRedirectFolder = (commonDir: string): string => join(repositoryState(commonDir), 'hooks');

export const callsOldDispatcher = (file: string): boolean =>
  readGitFile(file)?.includes('--git-common-dir)/rootbound/git-hook') === true;

export const oldHookFiles = (commonDir: string): string[] =>
  plainHookFiles(commonDir).filter((file) => hasBlock(file) && callsOldDispatcher(file));

export const runsMovedHook = (file: string): boolean => blockIn(file)?.includes(KEPT) === true;

export const isOldLayout = (commonDir: string): boolean =>
  exists(oldDispatcherFile(commonDir)) ||
  includesRedirect(join(commonDir, 'config'), oldRedirectFolder(commonDir)) ||
  oldHookFiles(commonDir).length > 0;

/** A line that still calls it then does nothing, and `init` and `status` name that line. */
export function removeOldDispatcher(commonDir: string): boolean {
  const wasThere = exists(oldDispatcherFile(commonDir));
  rmSync(oldDispatcherFile(commonDir), { recursive: true, force: true });
  return wasThere;
}

const freeName = (file: string): string => (exists(file) ? `${file}-${Date.now()}` : file);

/** Puts a moved hook back under its name. Lines that were added to rootbound's hook go on running after it. */
function restoreHook(file: string, moved: string): string[] {
  const added = ownLines(file);
  if (added === undefined) {
    renameSync(moved, file);
    return [];
  }
  const older = freeName(`${file}.before-rootbound`);
  const call = `[ ! -x "\${0%/*}/${basename(older)}" ] || "\${0%/*}/${basename(older)}" "$@" || exit\n`;
  renameSync(moved, older);
  writeIfChanged(
    file,
    added.replace(/^(#!.*\n)?/, (shebang) => shebang + call),
  );
  return [`Lines were added to ${file} after init. It now calls the hook that was there before, ${older}.`];
}

/** What else lies among the moved hooks: links to their neighbours, files that they made, hooks that were replaced. */
function restoreOther(from: string, file: string): string[] {
  const name = basename(file);
  const isLink = lstatSync(from).isSymbolicLink() && !GIT_HOOKS.includes(name);
  if (isLink && (exists(file) || readlinkSync(from).startsWith('../hooks/'))) {
    rmSync(from);
    return [];
  }
  const target = exists(file) || ALL_HOOKS.includes(name) ? freeName(`${file}.before-rootbound`) : file;
  renameSync(from, target);
  return target === file ? [] : [`${from} did not run any more. It is now ${target}.`];
}

/** Takes the release's hooks out of `.git/hooks`, and puts the user's back. Returns notes. */
export function restoreMovedHooks(commonDir: string): string[] {
  const files = oldHookFiles(commonDir);
  if (files.length === 0) return [];
  const kept = join(commonDir, KEPT);
  // If a hook manager has renamed rootbound's hook, the moved one takes that name.
  const callerOf = (name: string): string | undefined =>
    files.find((file) => hookOf(file) === name && runsMovedHook(file));
  // The hooks come last, so that a run that is cut short leaves the sign that there is more to do.
  const names = namesIn(kept).sort((a, b) => Number(GIT_HOOKS.includes(a)) - Number(GIT_HOOKS.includes(b)));
  const notes = names.flatMap((name) => {
    const caller = callerOf(name);
    return caller === undefined
      ? restoreOther(join(kept, name), join(defaultHooksFolder(commonDir), name))
      : restoreHook(caller, join(kept, name));
  });
  if (exists(kept)) rmdirSync(kept);
  for (const file of oldHookFiles(commonDir)) removeBlock(file);
  return notes;
}

/** Removes the folder that git was sent to. What other tools wrote there goes to `target`, if it was being run. */
export function removeOldRedirect(commonDir: string, target: string): void {
  const folder = oldRedirectFolder(commonDir);
  const foreign = foreignFiles(folder);
  if (foreign.length > 0 && !includesRedirect(join(commonDir, 'config'), folder)) return;
  for (const name of foreign) {
    cpSync(join(folder, name), join(target, name), { recursive: true, verbatimSymlinks: true });
  }
  rmSync(folder, { recursive: true, force: true });
}

/** The release made husky's setting relative again, after which the team's hooks waited in the client's worktrees. */
export const lostHuskyHooks = (checkout: string, generated: string): boolean =>
  checkout.includes('/.claude/worktrees/') && callsOldDispatcher(join(checkout, generated, 'pre-commit'));
