// A hooks folder that may be tracked is never written to. git is sent to a folder of rootbound's, whose hooks
// call the user's. The setting is in a file that is included by its absolute path: once the repository has moved,
// git passes over it and falls back to the user's folder. With an `includeIf`, Claude Code would make no worktree.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type GitPlace, gitText } from '../../checkout/git.ts';
import { repositoryState } from '../../checkout/project.ts';
import { exists } from '../../system/files.ts';
import { GIT_HOOKS, writeHook, writeIfChanged } from './block.ts';
import { joinedCall } from './calls.ts';

export const REDIRECT_FOLDER = 'hooks';
const INCLUDED = `/rootbound/${REDIRECT_FOLDER}/gitconfig`;

/** The rest of githooks(5). They are passed on even if the user has none today. */
const OTHER_HOOKS =
  `applypatch-msg pre-applypatch post-applypatch pre-merge-commit commit-msg pre-rebase pre-push
  pre-receive update post-receive post-update pre-auto-gc sendemail-validate p4-changelist p4-prepare-changelist
  p4-post-changelist p4-pre-submit`.split(/\s+/);

/** These fire all the time, or change what git does by merely being there. */
const ONLY_IF_PRESENT = ['reference-transaction', 'post-index-change', 'push-to-checkout', 'proc-receive'];

/** For a new worktree git runs the post-checkout of the checkout that added it, not that of the new branch. */
const FROM_MAIN = `
case $1 in *[!0]*) ;; *)
  rootbound_main=$(git rev-parse --git-common-dir)/../$rootbound_folder
  [ ! -d "$rootbound_main" ] || rootbound_folder=$rootbound_main ;;
esac`;

const runUsers = (hook: string): string =>
  `rootbound_folder=$(git config --type=path --get-all core.hooksPath | grep -v '/rootbound/${REDIRECT_FOLDER}$' | tail -n 1)
rootbound_folder=\${rootbound_folder:-$(git rev-parse --git-common-dir)/hooks}${hook === 'post-checkout' ? FROM_MAIN : ''}
if [ -x "$rootbound_folder/${hook}" ]; then "$rootbound_folder/${hook}" "$@" || exit; fi`;

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

const ownIncludes = (place: GitPlace): string =>
  gitText(place, ['config', '--local', '--get-all', 'include.path', `${INCLUDED}$`], { accept: [1] });

/** `place` is the repository's common folder. */
export function joinByRedirect(place: GitPlace, usersFolder: string): boolean {
  const commonDir = place.cwd;
  const folder = join(repositoryState(commonDir), REDIRECT_FOLDER);
  const included = commonDir + INCLUDED;
  const passedOn = [...OTHER_HOOKS, ...ONLY_IF_PRESENT.filter((hook) => exists(join(usersFolder, hook)))];
  const written = [
    ...GIT_HOOKS.map((hook) => writeHook(join(folder, hook), joinedCall(hook, runUsers(hook)))),
    ...passedOn.map((hook) => writeHook(join(folder, hook), runUsers(hook))),
    writeIfChanged(included, `[core]\n\thooksPath = ${quoted(folder)}\n`),
  ];
  if (ownIncludes(place) === included) return written.includes(true);
  gitText(place, ['config', '--local', '--replace-all', 'include.path', included, `${INCLUDED}$`]);
  return true;
}

export function leaveRedirect(place: GitPlace): void {
  const folder = join(repositoryState(place.cwd), REDIRECT_FOLDER);
  if (!exists(folder)) return;
  gitText(place, ['config', '--local', '--unset-all', 'include.path', `${INCLUDED}$`], { accept: [5] });
  rmSync(folder, { recursive: true });
}
