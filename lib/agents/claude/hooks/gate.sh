#!/bin/sh
# gate.sh SCRIPT COMMAND...
# Ends at once if the hook SCRIPT would have nothing to do, and else runs COMMAND, which starts Node. It never refuses.
# It can be run, or sourced with those arguments set. COMMAND sees none of its variables.
rootbound_script=$1
rootbound_state=${ROOTBOUND_ROOT:-${CLAUDE_CONFIG_DIR:-$HOME/.claude}}/rootbound
shift
case $rootbound_state in /*) command -v cat >/dev/null ;; *) false ;; esac || { "$@"; exit; }

# Only a marked command has an outcome to record or a checkout to compare: see lib/ledger/running.ts.
if [ "$rootbound_script" = post-shell ]; then
  for rootbound_mark in "$rootbound_state/running/${CLAUDE_PID:-0}"+*; do
    [ -e "$rootbound_mark" ] && { "$@"; exit; }
  done
  exit 0
fi

@HARMLESS@

# The payload is one line of compact JSON, in which the caller comes before the tool's input, and the command or the
# path comes first in that input. Sets session, agent, cwd, tool, key and text. $1 may be cut short.
read_call() {
  session='' agent='' cwd='' tool='' text='' depth=0
  # Splitting is linear, while ${text#*key} takes seconds on 100 KB. Odd fields lie between strings.
  IFS='"'
  set -- $1
  until [ "$1$depth$2$3" = ',1tool_input:{' ]; do
    case $1 in *\{*\{* | *\}*\}*) exit ;; esac
    case $1 in *\{*) depth=$((depth + 1)) ;; esac
    case $1 in *\}*) depth=$((depth - 1)) ;; esac
    case $2 in *\\*) exit ;; esac
    case $depth$2$3 in
      1session_id:) session=$4 ;;
      1agent_id:) agent=$4 ;;
      1cwd:) cwd=$4 ;;
      1tool_name:) tool=$4 ;;
    esac
    shift 2
  done
  key=$4$5 rest=$6
  shift 6 || exit
  # Of all escapes, only a quote, a backslash and a line break are understood.
  while :; do
    [ $((${#text} + ${#rest})) -le 2000 ] || exit
    case $rest in *\\*) text=$text${rest%%\\*} rest=${rest#*\\} ;; *) break ;; esac
    case $rest in
      '') text=$text\" rest=$1 && shift ;;
      \\*) text=$text\\ rest=${rest#?} ;;
      n*) text=$text$newline rest=${rest#?} ;;
      *) exit ;;
    esac
  done
  case $1 in [,\}]*) text=$text$rest ;; *) exit ;; esac
}

judge_call() {
  set -fu
  LC_ALL=C state=$rootbound_state
  read_call "$rootbound_head"
  case $tool.$key in
    Bash.command:) judge_command "$text" ;;
    Edit.file_path: | MultiEdit.file_path:) judge_edit "$text" ;;
    # What it would overwrite is saved first.
    Write.file_path:) [ -s "$text" ] || judge_edit "$text" ;;
  esac
}

# `read` saves a process but takes a byte at a time, so it suits a command and not a file's content.
if [ "$rootbound_script" = pre-shell ]; then
  IFS='' read -r rootbound_head
else
  rootbound_head=$(dd bs=4096 count=1 2>/dev/null)
fi
# Only this word passes a call. No exit status does, so neither can an error of the shell.
[ "$(judge_call 2>/dev/null)" = harmless ] && exit 0
{ printf %s "$rootbound_head" && exec cat; } 2>/dev/null | "$@"
