// Where the user's hooks cannot take a block, git is sent to a folder of rootbound's, whose hooks call the user's.
// The setting is in a file that is included by its absolute path: once the repository has moved, git passes over
// it and falls back to the user's folder. With an `includeIf`, Claude Code would make no worktree.
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type GitPlace, gitText } from '../../checkout/git.ts';
import { readGitFile } from '../../checkout/pointers.ts';
import { exists, namesIn } from '../../system/files.ts';
import {
  canHoldBlock,
  GIT_HOOKS,
  holdsOnlyBlock,
  ownLines,
  removeBlock,
  SHEBANG,
  writeHook,
  writeIfChanged,
} from './block.ts';
import { callDispatcher } from './calls.ts';
import { isLfsHook } from './lfs.ts';

/** How the path of every such folder ends. */
export const REDIRECT_SUFFIX = '/rootbound/hooks';
const INCLUDED = 'gitconfig';
const INCLUDE_PATTERN = `${REDIRECT_SUFFIX}/${INCLUDED}$`;

/** The rest of githooks(5). They are passed on even if the user has none today. */
const OTHER_HOOKS =
  `applypatch-msg pre-applypatch post-applypatch pre-merge-commit commit-msg pre-rebase pre-push
  pre-receive update post-receive post-update pre-auto-gc sendemail-validate p4-changelist p4-prepare-changelist
  p4-post-changelist p4-pre-submit`.split(/\s+/);

/** These fire all the time, or change what git does by merely being there. */
const ONLY_IF_PRESENT = ['reference-transaction', 'post-index-change', 'push-to-checkout', 'proc-receive'];

export const ALL_HOOKS = [...GIT_HOOKS, ...OTHER_HOOKS, ...ONLY_IF_PRESENT];

/** For a new worktree git runs the post-checkout of the checkout that added it, not that of the new branch. */
const FROM_MAIN = `
case $1 in *[!0]*) ;; *)
  rootbound_main=$(git rev-parse --git-common-dir)/../$rootbound_folder
  [ ! -d "$rootbound_main" ] || rootbound_folder=$rootbound_main ;;
esac`;

/** LFS adds its hooks by itself at its first use, but not over these. Without pre-push it uploads nothing. */
const OR_PUSH_LFS = `
elif [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] && command -v git-lfs >/dev/null; then
  git lfs pre-push "$@" || exit`;

const runUsers = (hook: string): string =>
  `rootbound_folder=$(git config --type=path --get core.hooksPath '!${REDIRECT_SUFFIX}$') ||
  rootbound_folder=$(git rev-parse --git-common-dir)/hooks${hook === 'post-checkout' ? FROM_MAIN : ''}
if [ -x "$rootbound_folder/${hook}" ]; then
  "$rootbound_folder/${hook}" "$@" || exit${hook === 'pre-push' ? OR_PUSH_LFS : ''}
fi`;

function blockFor(hook: string): string {
  if (!GIT_HOOKS.includes(hook)) return runUsers(hook);
  const parts = [callDispatcher(hook, '${0%/*}/../git-hook'), runUsers(hook)];
  // The check comes last, so that it sees what the user's hook has staged.
  return (hook === 'pre-commit' ? parts.reverse() : parts).join('\n');
}

/** LFS looks for its hooks in this folder too, so one that the user has is repeated here. */
function writeRedirectHook(file: string, hook: string, usersFiles: string[]): boolean {
  if (!canHoldBlock(file)) return false;
  const own = ownLines(file);
  if (usersFiles.length === 0 || (own !== undefined && !isLfsHook(own)))
    return writeHook(file, blockFor(hook));
  const texts = usersFiles.map(ownLines);
  return writeHook(file, blockFor(hook), texts.every(isLfsHook) ? texts[0] : SHEBANG);
}

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

export function writeRedirectFolder(folder: string, usersFolders: string[]): boolean {
  const written = ALL_HOOKS.map((hook) => {
    const usersFiles = usersFolders.map((users) => join(users, hook)).filter(exists);
    if (usersFiles.length > 0 || !ONLY_IF_PRESENT.includes(hook)) {
      return writeRedirectHook(join(folder, hook), hook, usersFiles);
    }
    return removeBlock(join(folder, hook));
  });
  const included = writeIfChanged(join(folder, INCLUDED), `[core]\n\thooksPath = ${quoted(folder)}\n`);
  return included || written.includes(true);
}

/** Whether a config file sends git to this folder, or else to any of rootbound's. */
export const includesRedirect = (config: string, folder = REDIRECT_SUFFIX): boolean =>
  readGitFile(config)?.includes(quoted(join(folder, INCLUDED)).slice(1, -1)) === true;

export function removeInclude(place: GitPlace, config: string): boolean {
  if (!includesRedirect(config)) return false;
  gitText(place, ['config', '--file', config, '--unset-all', 'include.path', INCLUDE_PATTERN], {
    accept: [5],
  });
  return true;
}

/** Makes the folder the last word of one config file. Returns whether that changed anything. */
export function addInclude(place: GitPlace, config: string, folder: string): boolean {
  const run = (...args: string[]): string =>
    gitText(place, ['config', '--file', config, ...args], { accept: [1] });
  if (run('--includes', '--get', 'core.hooksPath') === folder) return false;
  removeInclude(place, config);
  // git would add to an [include] section that is there, after which a later line could still win.
  run('rootbound-include.path', join(folder, INCLUDED));
  run('--rename-section', 'rootbound-include', 'include');
  return true;
}

/** Files that another tool has written here, because it took this for the user's hooks folder. */
export const foreignFiles = (folder: string): string[] =>
  namesIn(folder).filter(
    (name) =>
      name !== INCLUDED && !holdsOnlyBlock(join(folder, name)) && !isLfsHook(ownLines(join(folder, name))),
  );

/** Removes the folder. Another tool's files go to where it would have put them. Returns a note for each. */
export function removeRedirectFolder(folder: string, usersFolder: string): string[] {
  const notes = foreignFiles(folder).map((name) => {
    const wanted = join(usersFolder, name);
    const target = exists(wanted) ? `${wanted}.from-rootbound-${Date.now()}` : wanted;
    mkdirSync(usersFolder, { recursive: true });
    removeBlock(join(folder, name));
    cpSync(join(folder, name), target, { recursive: true, verbatimSymlinks: true });
    return `Another tool had written ${join(folder, name)}. It is now ${target}.`;
  });
  rmSync(folder, { recursive: true, force: true });
  return notes;
}
