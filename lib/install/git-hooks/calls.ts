// The shell lines by which a hook calls the dispatcher. They name no path of this machine.

export const FIND_DISPATCHER = 'rootbound_hook="$(git rev-parse --git-common-dir)/rootbound/git-hook"';

/** Calls the dispatcher if there is one, and leaves the hook's arguments and input for the lines that follow. */
export function callDispatcher(hook: string, condition = ''): string {
  const call = `sh "$rootbound_hook" ${hook} "$@" || exit`;
  const body =
    hook === 'post-rewrite'
      ? `rootbound_input=$(cat)
  printf '%s\\n' "$rootbound_input" | ${call}
  exec <<ROOTBOUND
$rootbound_input
ROOTBOUND`
      : call;
  return `${FIND_DISPATCHER}
if [ -f "$rootbound_hook" ]${condition && ` && ${condition}`}; then
  ${body}
fi`;
}

/** The block of a hook that git itself runs. `existing` are the lines that run the user's own hook. */
export function joinedCall(hook: string, existing = ':', condition = ''): string {
  return hook === 'pre-commit'
    ? `${existing}\n# The check comes last, so that it sees what the lines above have staged.\n${callDispatcher(hook, condition)}`
    : `${callDispatcher(hook, condition)}\n${existing}`;
}
