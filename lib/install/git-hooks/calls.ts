// The shell lines by which a hook calls the dispatcher. They use only git and the shell's own commands, since some
// desktop clients give a hook a PATH with nothing else on it.

/** The dispatcher as a shell word that names no path of this machine. */
export const DISPATCHER_BY_GIT = '"$(git rev-parse --git-common-dir)/hooks/rootbound/git-hook"';

const REBASE = '${GIT_DIR:-.git}/rebase-merge';
const UNLESS_REPLAYING = `{ [ ! -f "${REBASE}/author-script" ] || [ -f "${REBASE}/amend" ]; }`;

/** Tests that spare the frequent cases, a branch switch and each step of a rebase, any further process. */
const HAS_WORK: Record<string, string> = {
  'post-checkout': 'case ${1-} in *[!0]*) false ;; esac',
  'prepare-commit-msg': UNLESS_REPLAYING,
  'post-commit': UNLESS_REPLAYING,
};

const SAVED_INPUT = '<<ROOTBOUND\n$rootbound_input\nROOTBOUND';

/** Calls the dispatcher if there is one, and leaves the hook's arguments and input for the lines that follow. */
export function callDispatcher(hook: string, dispatcher: string, condition?: string): string {
  const call = `/bin/sh "$rootbound_hook" ${hook} "$@"`;
  const body =
    hook === 'post-rewrite'
      ? `rootbound_input=$(while IFS= read -r rootbound_line; do printf '%s\\n' "$rootbound_line"; done)
  ${call} ${SAVED_INPUT}
  exec ${SAVED_INPUT}`
      : `${call} || exit`;
  const tests = [condition, HAS_WORK[hook], `rootbound_hook=${dispatcher}`, '[ -f "$rootbound_hook" ]'];
  return `if ${tests.filter((test) => test !== undefined).join(' &&\n  ')}; then
  ${body}
fi`;
}

/** The block for a script that may have lines of its own. The check comes after those, to see what they stage. */
export function blockInScript(hook: string, dispatcher: string, condition: string): string {
  if (hook !== 'pre-commit') return callDispatcher(hook, dispatcher, condition);
  return `# This runs the rest of the script first, and then rootbound's check.
if ${condition} && [ "\${ROOTBOUND_CHECKING-}" != "$PWD:$0" ]; then
  ROOTBOUND_CHECKING=$PWD:$0 "$0" "$@" || exit
${callDispatcher(hook, dispatcher).replace(/^/gm, '  ')}
  exit 0
fi`;
}
