# The calls for which lib/admission would do nothing. judge_edit and judge_command print `harmless` as their last step.
# Any doubt before that is an `exit`, and no function answers by its status. None starts a process.
# The build fills in the @NAMES@ from the tables that Node goes by.
# The caller sets state, session, agent and cwd, in a subshell with `set -fu`.
newline='
'

# The caller's cwd is on record. Sets caller, here, top (the checkout, if any) and git_dir (in a linked worktree).
find_place() {
  case $session in '' | [.-]*) exit ;; esac
  case $session$agent in *[!A-Za-z0-9_.-]*) exit ;; esac
  caller=$session${agent:++$agent} line='' git_dir=''
  IFS='' read -r line <"$state/session_cwd/$caller" && exit
  case $cwd in /*) [ "$line" = "$cwd" ] && cd -P -- "$cwd" || exit ;; *) exit ;; esac
  here=$PWD top=$PWD
  case $here/ in *.git/*) exit ;; esac
  while [ -n "$top" ] && [ ! -e "$top/.git" ]; do top=${top%/*}; done
  if [ -d "$top/.git" ]; then
    [ -e "$top/.git/HEAD" ] && [ ! -e "$top/.git/commondir" ] && [ ! -L "$top/.git" ] || exit
  elif [ -n "$top" ]; then
    IFS='' read -r line <"$top/.git" || exit
    case $line in 'gitdir: /'*) git_dir=${line#gitdir: } ;; *) git_dir=$top/${line#gitdir: } ;; esac
    [ -e "$git_dir/HEAD" ] && IFS='' read -r line <"$git_dir/commondir" && [ "$line" = ../.. ] || exit
  fi
}

need_unbound() {
  [ -e "$state/bindings/$1" ] || return 0
  while IFS='' read -r line || [ -n "$line" ]; do
    case $line in *'","'*) exit ;; '{"version":1,"project":"'*'"}') ;; *) exit ;; esac
  done <"$state/bindings/$1" || exit
}

# After a call that makes or removes its worktree, a caller's next one settles the binding.
need_settled() {
  [ -e "$state/bindings/$1" ] || return 0
  while IFS='' read -r line; do
    case $line in *'"mayBeGone"'*) exit ;; esac
  done <"$state/bindings/$1" || exit
}

# Sets bound to the binding's line.
need_bound_here() {
  IFS='"'
  while read -r line; do
    set -- $line
    case $line in *\\* | *'"mayBeGone"'* | *'"refused"'*) exit ;; '{"version":1,"project":"/'*) ;; *) exit ;; esac
    [ "$6/.git" -ef "$git_dir/../.." ] || [ "$6" -ef "$git_dir/../.." ] || continue
    [ "$8.${12}.${14}" = "worktree.name.${git_dir##*/}" ] && cd -P -- "$6" && [ "$PWD" = "$6" ] &&
      cd -- "$6/${10}" && [ "$PWD" = "$top" ] && bound=$line || exit
  done <"$state/bindings/$caller"
  [ -n "$bound" ] || exit
}

# The checkout in which the caller stands is its own.
need_at_home() {
  bound=''
  if [ -n "$git_dir" ]; then need_bound_here; else need_unbound "$session"; need_unbound "$caller"; fi
}

# A path lies in that checkout, with no symlink, no other repository and none of rootbound's state on the way.
need_own_path() {
  case $1/ in */./* | */../* | *//* | *.[Gg][Ii][Tt]/*) exit ;; "$top"/*) ;; *) exit ;; esac
  until [ "$1" = "$top" ]; do
    [ ! -L "$1" ] && [ ! -e "$1/.git" ] && [ ! "$1" -ef "$state" ] || exit
    set -- "${1%/*}"
  done
}

# Calls the function $1 with each config file that applies, and $2.
for_each_config() {
  for config in "$state/config.json" "${top:-$here}/.rootbound.json" \
    ${git_dir:+"$git_dir/../../.rootbound.json"} ${git_dir:+"$git_dir/../../../.rootbound.json"}; do
    if [ -e "$config" ]; then "$1" "$config" "$2"; fi
  done
}

need_other_file() { [ ! "$1" -ef "$2" ] || exit; }

judge_edit() {
  case $1 in *"$newline"* | */.*.[Jj][Ss][Oo][Nn]) exit ;; esac
  find_place
  need_own_path "$1"
  for_each_config need_other_file "$1"
  need_at_home
  # A worktree that it has only reached into may be another session's.
  case $bound in *'"inferred"'*) [ ! -e "$1" ] || exit ;; esac
  umask 077 && printf '%s\n' "$1" >>"$state/saves/changed-$session" && echo harmless
}

# No rule in the config file $1 can select the command, whose text without quotes is $2.
need_no_rule() {
  rules='' unquoted=$2
  [ -f "$1" ] || exit
  while IFS='' read -r line || [ -n "$line" ]; do
    rules=$rules$line
    [ "${#rules}" -le 4000 ] || exit
  done <"$1" || exit
  case $rules in *\\* | *\"commands\"*\"commands\"*) exit ;; *\"commands\"*) ;; *) return 0 ;; esac
  rules=${rules#*\"commands\"} IFS='"'
  set -- $rules
  until case $1 in *\]*) true ;; *) false ;; esac do
    rule=${2#Bash\(} && rule=${rule%\)} && rule=${rule%[ :]\*}
    case $rule in *[!A-Za-z0-9_\ ./-]*) exit ;; esac
    case $unquoted in *"${rule##*[ /]}"*) exit ;; esac
    shift 2
  done
}

# The words that a ledger's rule needs are absent, and so is that of `git log --output`.
need_no_watched_word() {
  IFS=\"\'
  set -- $1
  IFS=''
  set -- "$*"
  case $1 in *--output* | @DEFAULT_RULES@) exit ;; esac
  for_each_config need_no_rule "$1"
}

# Sets bare to the command without its quotes and its harmless redirects. Quoted text that is no plain word becomes
# a %, after a dash if it may be an option, and after a ~ if it may name a path.
unquote() {
  rest="$1 " bare=''
  while case $rest in *[\"\']*) true ;; *) false ;; esac do
    before=${rest%%[\"\']*}
    rest=${rest#"$before"}
    quote=${rest%"${rest#?}"} rest=${rest#?}
    case $rest in *"$quote"*) quoted=${rest%%"$quote"*} rest=${rest#*"$quote"} ;; *) exit ;; esac
    case $quote$quoted in \"*[\$\`]* | \"*\\ | \"*\\"$newline"*) exit ;; esac
    case $quoted in
      -*[!A-Za-z0-9_./=-]*) quoted=-% ;;
      '' | *[!A-Za-z0-9_./=-]*)
        if [ "$quoted" = "${quoted#*[/=]}" ] && [ ! -e "$quoted" ]; then quoted=%; else quoted=\~%; fi
        ;;
    esac
    bare=$bare$before$quoted
  done
  bare=$bare$rest
  for silencer in ' 2>&1' ' 2>/dev/null' ' >/dev/null'; do
    while case $bare in *"$silencer"[\ \|\;"$newline"]*) true ;; *) false ;; esac do
      before=${bare%%"$silencer"[\ \|\;"$newline"]*}
      bare=$before${bare#"$before$silencer"}
    done
  done
  case $bare in *[\<\>\(\)\{\}\$\`\\#]*) exit ;; esac
}

need_reading_git() {
  [ "$1" = --no-pager ] && shift
  [ "$1" = -C ] && case $2 in *[*?[]*) exit ;; *) shift 2 ;; esac
  case "$* " in
    'fetch '*-*[u%]*) exit ;;
    'fetch '* | 'worktree list '* | 'stash list '* | 'stash show '*) ;;
    'branch ' | 'branch --show-current ' | 'branch -'[avr]' ' | 'branch -'[avr]v' ') ;;
    *) case $1 in @GIT_READERS@) ;; *) exit ;; esac ;;
  esac
}

# A program that the tracer cannot see into is given no path in another checkout, and no command to run.
need_own_words() {
  unseen=yes
  for word; do
    case $word in
      %) continue ;;
      *[!A-Za-z0-9_./=:,-]* | *[=:,]*/* | */*[=:,]* | *rootbound* | -- | git | */git) exit ;;
    esac
    for name in "$word" "${word#-?}" "${word#*=}"; do
      name=${name#./} && name=${name%/}
      case $name in '' | .) ;; /*) need_own_path "$name" ;; *) need_own_path "$here/$name" ;; esac
    done
  done
}

# One simple command makes no change that the tracer knows of.
need_no_change() {
  [ "${1-pwd}" = pwd ] || last=$1
  case ${1-true} in
    cd) moves=yes ;;
    git) shift && need_reading_git "$@" ;;
    gh) case ${3-} in @GH_READERS@) ;; checkout) exit ;; *) need_own_words "$@" ;; esac ;;
    sed | awk | sort) for word; do case $word in -*[iIo%]*) exit ;; esac done ;;
    uniq) case $* in uniq | 'uniq -'?) ;; *) exit ;; esac ;;
    find) case $* in *' -exec'* | *' -ok'* | *' -delete'* | *' -f'*) exit ;; esac ;;
    go | cargo)
      case $* in 'go build'*' -'*o* | *--fix*) exit ;; esac
      case $2 in test | build | vet | check | clippy) need_own_words "$@" ;; *) exit ;; esac
      ;;
    npx) shift && need_no_change "$@" ;;
    @READERS@) ;;
    if | then | elif | else | do | while | until | for | case | select | function | coproc | foreach) exit ;;
    *[!a-z0-9_-]* | -* | python* | pip* | @TRACED_PROGRAMS@) exit ;;
    *) need_own_words "$@" ;;
  esac
}

judge_command() {
  find_place
  [ ! -e "$state/session_cwd/$caller+@look" ] || exit
  need_settled "$session"
  need_settled "$caller"
  need_no_watched_word "$1"
  unquote "$1"
  unseen='' moves='' last='' IFS="|&;$newline"
  set -- $bare
  IFS=' '
  for part; do need_no_change $part; done
  # Who goes to a worktree and stays there means to work in it.
  [ "$last" != cd ] || exit
  if [ -n "$unseen" ]; then
    # It could wipe what the session has written since the last save point.
    [ -z "$moves" ] && [ ! -s "$state/saves/changed-$session" ] || exit
    need_at_home
    umask 077 && printf '%s\n' "$top" >>"$state/saves/ran-$session" || exit
  fi
  echo harmless
}
