# The calls on which lib/admission would neither object, nor take a slot, nor record anything. Every function fails
# when in doubt, and starts no process. The build fills in the @NAMES@ from the tables that Node goes by.
# The caller sets state, session, agent, cwd, and either command or file, and turns globbing off.

# Whether the caller's cwd is on record already. Sets caller.
is_recorded() {
  case $session in '' | [.-]*) return 1 ;; esac
  case $session$agent in *[!A-Za-z0-9_.-]*) return 1 ;; esac
  caller=$session${agent:++$agent} line=''
  IFS='' read -r line <"$state/session_cwd/$caller" && return 1
  [ "$line" = "$cwd" ]
}

# Sets top to the checkout that holds the cwd, if there is one. In a linked worktree it also sets git_dir.
find_checkout() {
  git_dir='' line=''
  case $cwd in /*) cd -P -- "$cwd" || return ;; *) return 1 ;; esac
  case $PWD/ in *.git/*) return 1 ;; esac
  top=$PWD
  while [ -n "$top" ] && [ ! -e "$top/.git" ]; do top=${top%/*}; done
  if [ -d "$top/.git" ]; then
    [ -e "$top/.git/HEAD" ] && [ ! -e "$top/.git/commondir" ] && [ ! -L "$top/.git" ]
  elif [ -f "$top/.git" ]; then
    IFS='' read -r line <"$top/.git"
    case $line in 'gitdir: /'*) git_dir=${line#gitdir: } ;; *) git_dir=$top/${line#gitdir: } ;; esac
    [ -e "$git_dir/HEAD" ] && IFS='' read -r line <"$git_dir/commondir" && [ "$line" = ../.. ]
  else
    [ -z "$top" ]
  fi
}

# Whether the caller may write anywhere: it stands in no linked worktree, and is bound to none.
is_free() {
  [ -z "$git_dir" ] || return
  [ -e "$state/bindings/$caller" ] || return 0
  while IFS='' read -r line || [ -n "$line" ]; do
    case $line in '{"version":1,"project":"'*'","worktree":'*) return 1 ;; '{"version":1,'*) ;; *) return 1 ;; esac
  done <"$state/bindings/$caller"
}

# Whether the caller is bound to the worktree in which it stands.
is_bound_here() {
  [ -n "$git_dir" ] || return
  bound=''
  IFS='"'
  while read -r line; do
    set -- $line
    case $line in *\\*) return 1 ;; '{"version":1,"project":"/'*) ;; *) return 1 ;; esac
    [ "$6/.git" -ef "$git_dir/../.." ] || [ "$6" -ef "$git_dir/../.." ] || continue
    bound=''
    [ "${8-}.${12-}.${14-}" = "worktree.name.${git_dir##*/}" ] && cd -P -- "$6" && [ "$PWD" = "$6" ] &&
      cd -- "$6/${10}" && [ "$PWD" = "$top" ] && bound=yes
  done <"$state/bindings/$caller"
  [ -n "$bound" ]
}

# Whether a path lies in the checkout at top, with no symlink and no other repository on the way.
is_own_file() {
  case $1/ in */./* | */../* | *//* | *.git/*) return 1 ;; "$top"/?*) ;; *) return 1 ;; esac
  until [ "$1" = "$top" ]; do
    [ ! -L "$1" ] && [ ! -e "$1/.git" ] || return
    set -- "${1%/*}"
  done
}

# Whether no rule in the config file $1 can select the command, whose text without quotes is $2.
is_unselected_by() {
  [ -e "$1" ] || return 0
  [ -f "$1" ] && [ -r "$1" ] || return
  rules=''
  while IFS='' read -r line || [ -n "$line" ]; do
    rules=$rules$line
    [ "${#rules}" -le 4000 ] || return
  done <"$1"
  case $rules in *\\* | *\"commands\"*\"commands\"*) return 1 ;; *\"commands\"*) ;; *) return 0 ;; esac
  rules=${rules#*\"commands\"} text=$2
  IFS='"'
  set -- $rules
  until case ${1-]} in *\]*) true ;; *) false ;; esac do
    rule=${2#Bash\(} && rule=${rule%\)} && rule=${rule%[ :]\*}
    case $rule in *[!A-Za-z0-9_\ ./-]*) return 1 ;; esac
    case $text in *"${rule##*[ /]}"*) return 1 ;; esac
    shift 2
  done
}

# Whether the words that a ledger's rule needs are absent, and so are `rootbound bind` and `git log --output`.
has_no_watched_word() {
  IFS=\"\'
  set -- $1
  IFS=''
  set -- "$*"
  case $1 in *bind* | *--output* | @DEFAULT_RULES@) return 1 ;; esac
  for folder in "${top:-$cwd}" ${git_dir:+"$git_dir/../.."} ${git_dir:+"$git_dir/../../.."}; do
    is_unselected_by "$folder/.rootbound.json" "$1" || return
  done
  is_unselected_by "$state/config.json" "$1"
}

# Whether one simple command writes nothing that the tracer knows of, and runs no other.
is_inert_program() {
  IFS=' '
  set -- $1
  if [ "${1-}" = git ]; then
    shift
    [ "${1-}" = --no-pager ] && shift
    [ "${1-}" = -C ] && [ $# -gt 2 ] && shift 2
    case "$* " in 'branch --show-current ' | 'worktree list '* | 'stash list '*) return 0 ;; esac
    case ${1-} in status | log | diff | show | blame | grep | ls-files | rev-parse) return 0 ;; *) return 1 ;; esac
  fi
  case ${1-true} in
    cd | pwd | ls | cat | echo | grep | egrep | rg | head | tail | cut | basename | dirname | true) ;;
    *[!a-z0-9_-]* | python* | if | then | elif | else | do | while | until | for | case | time | coproc) return 1 ;;
    @TRACED_PROGRAMS@) return 1 ;;
  esac
}

# Whether a command is only such programs, joined by |, &&, || and ;.
is_inert() {
  rest="$1 " bare=''
  case $rest in *[\$\`]*) return 1 ;; esac
  # A % stands for each quoted text.
  while case $rest in *[\"\']*) true ;; *) false ;; esac do
    before=${rest%%[\"\']*}
    rest=${rest#"$before"}
    quote=${rest%"${rest#?}"}
    case ${rest#?} in *"$quote"*) bare=$bare$before% rest=${rest#?*"$quote"} ;; *) return 1 ;; esac
  done
  bare=$bare$rest
  for silencer in ' 2>&1' ' 2>/dev/null' ' >/dev/null'; do
    while case $bare in *"$silencer"[\ \|\;]*) true ;; *) false ;; esac do
      before=${bare%%"$silencer"[\ \|\;]*}
      bare=$before${bare#"$before$silencer"}
    done
  done
  case $bare in *[\<\>\(\)\{\}]*) return 1 ;; esac
  IFS='|&;'
  set -- $bare
  for part; do is_inert_program "$part" || return; done
}

is_harmless() {
  is_recorded && find_checkout || return
  if [ -n "$file" ]; then
    is_free || { is_own_file "$file" && is_bound_here; }
  elif has_no_watched_word "$command"; then
    # Text with none of these holds the very words that will run.
    case $command in *[\$\`\{\*\?\[\~\|\<]*) ;; *) is_free && return ;; esac
    is_inert "$command"
  else
    return 1
  fi
}
