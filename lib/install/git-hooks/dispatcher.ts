// Every git hook calls this one script. It decides in sh whether there is work, so that Node seldom starts.
import { agents } from '../../agents/index.ts';
import { LIST_PRESENT } from '../../commits/changes.ts';
import { REFUSED_STATUS } from '../../commits/check.ts';
import { NOTES_REF, SHOW_NOTES } from '../../commits/notes.ts';
import { PROJECT_CONFIG } from '../../store/config.ts';
import { shellWord } from '../../system/text.ts';
import { MAY_BE_REFUSED } from './staged-filter.ts';

const sessionVariables = agents.flatMap(({ name, sessions: { sessionVariable } }) =>
  sessionVariable ? [{ name, value: `\${${sessionVariable}-}` }] : [],
);

/** Arguments such as `agent=ID`. */
const SESSIONS = sessionVariables.map(({ name, value }) => `"${name}=${value}"`).join(' ');

export const rootLine = (root: string): string => `installed=${shellWord(root)}`;

export const dispatcherScript = (root: string): string => `#!/bin/sh
# Written by \`rootbound init\`, which replaces any change. Only a refusal by the check stops git.
hook=$1
shift
[ "$hook" != post-checkout ] || case $1 in *[!0]*) exit 0 ;; esac

# Some desktop clients give a hook a PATH with only git on it.
PATH=$PATH:/usr/bin:/bin

${rootLine(root)}
for root in "\${ROOTBOUND_ROOT:-\${CLAUDE_CONFIG_DIR-}}" "$installed" "\${HOME-}/.claude"; do
  launcher=$root/rootbound/bin/hook
  [ -x "$launcher" ] && break
done
[ -x "$launcher" ] || exit 0

own=\${GIT_DIR:-.git}
[ -d "$own" ] || own=$(git rev-parse --git-dir)
origins=$own/ROOTBOUND_ORIGINS
agent=${sessionVariables.map(({ value }) => value).join('')}

run() { ROOTBOUND_ROOT=$root "$launcher" "$@"; }
link() { run post-commit "$(git rev-parse --verify HEAD)" "$origins" "$@"; }
has_links() { git show-ref --verify --quiet ${NOTES_REF}; }
# With reftable, these are refs and no files.
has_head() { [ -f "$own/$1" ] || { [ -d "$own/reftable" ] && git rev-parse -q --verify "$1" >/dev/null; }; }
is_partial_clone() { git config --get-regexp '^(remote[.].*[.]promisor|extensions[.]partialclone)$' >/dev/null; }
rebasing() { [ -d "$own/rebase-merge" ] || [ -d "$own/rebase-apply" ]; }

# A rebase or a cherry-pick only repeats a commit. One made while a rebase waits at \`edit\` is new work.
made_by_agent() {
  [ -n "$agent" ] || return
  [ -f "$origins" ] && read -r origin <"$origins" && [ "$origin" = CHERRY_PICK_HEAD ] && return 1
  ! rebasing || { [ -f "$own/rebase-merge/amend" ] && [ -z "\${GIT_REFLOG_ACTION-}" ]; }
}

${MAY_BE_REFUSED}

case $hook in
  post-checkout | post-index-change)
    run post-checkout
    ;;
  pre-commit)
    blobs=$(git diff --cached --raw --no-abbrev --no-renames --no-relative --no-color --diff-filter=d | cut -d ' ' -f 4 |
      if is_partial_clone; then git ${LIST_PRESENT.join(' ')}; else cat; fi)
    may_be_refused "$blobs" || exit 0
    run pre-commit
    [ $? = ${REFUSED_STATUS} ] && exit 1
    ;;
  prepare-commit-msg)
    # git may delete these files before post-commit, which needs to know what a commit was made from.
    [ ! -f "$origins" ] || rm -f "$origins"
    if ! rebasing; then
      ! has_head CHERRY_PICK_HEAD || { echo CHERRY_PICK_HEAD && git rev-parse CHERRY_PICK_HEAD; } >"$origins"
      [ ! -f "$own/SQUASH_MSG" ] || { echo SQUASH_MSG && cat "$own/SQUASH_MSG"; } >"$origins"
    fi
    common=$own
    made_by_agent && { [ ! -f "$own/commondir" ] || common=$(git rev-parse --git-common-dir); } &&
      grep -qs trailer "$root/rootbound/config.json" ${PROJECT_CONFIG} "$common/../${PROJECT_CONFIG}" &&
      run prepare-commit-msg "$1" "\${2-}" ${SESSIONS}
    ;;
  post-commit)
    # A commit that follows a reset and has the tree of before is a squash.
    has_head ORIG_HEAD && case $(git log -g -1 --no-show-signature --format=%gs 'HEAD@{1}' 2>/dev/null) in
      'reset: '*) git diff-tree --quiet HEAD 'HEAD@{2}' -- && git rev-list 'HEAD..HEAD@{2}' -- >>"$origins" ;;
    esac
    if made_by_agent; then
      link ${SESSIONS}
    elif [ -s "$origins" ] && has_links; then
      link
    fi
    [ ! -f "$origins" ] || rm -f "$origins"
    ;;
  post-merge)
    made_by_agent && [ "$1" = 0 ] && case $(git log -g -1 --no-show-signature --format=%gs) in
      *': Merge made by '*) link ${SESSIONS} ;;
    esac
    ;;
  post-rewrite)
    has_links || exit 0
    rewritten=$(cat)
    echo "$rewritten" | cut -d ' ' -f 1 |
      git ${SHOW_NOTES.join(' ')} --format=%N | grep -q . &&
      echo "$rewritten" | run post-rewrite "$1" "$own"
    ;;
esac
exit 0
`;
