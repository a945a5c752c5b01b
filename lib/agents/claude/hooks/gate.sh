#!/bin/sh
# gate.sh SCRIPT COMMAND...
# Ends at once if the hook SCRIPT would have nothing to do, and else runs COMMAND, which starts Node. It never refuses.
# It can be run, or sourced with those arguments set. COMMAND sees none of its variables.
rootbound_script=$1
rootbound_state=${ROOTBOUND_ROOT:-${CLAUDE_CONFIG_DIR:-$HOME/.claude}}/rootbound
shift
case $rootbound_state in /*) command -v cat >/dev/null ;; *) false ;; esac || { "$@"; exit; }

# Only a command with a slot has an outcome to record: see lib/ledger/running.ts.
if [ "$rootbound_script" = post-shell ]; then
  for rootbound_mark in "$rootbound_state/running/${CLAUDE_PID:-0}"+*; do
    [ -e "$rootbound_mark" ] && { "$@"; exit; }
  done
  exit 0
fi

@HARMLESS@

# The payload is one line of compact JSON, in which the caller comes before the tool's input, and the command or the
# path comes first in that input. Anything else fails, and is left to Node.
# Sets session, agent, cwd, and either command or file. $1 may be cut short.
read_call() {
  session='' agent='' cwd='' tool='' command='' file='' depth=0
  # Splitting is linear, while ${text#*key} takes seconds on 100 KB. Odd fields lie between strings.
  IFS='"'
  set -- $1
  until [ "$depth${2-}${3-}" = '1tool_input:{' ] && [ "$1" = , ]; do
    [ $# -gt 4 ] || return
    case $1 in *\{*\{* | *\}*\}*) return 1 ;; esac
    case $1 in *\{*) depth=$((depth + 1)) ;; esac
    case $1 in *\}*) depth=$((depth - 1)) ;; esac
    case $2 in *\\*) return 1 ;; esac
    case $depth$2$3 in
      1session_id:) session=$4 ;;
      1agent_id:) agent=$4 ;;
      1cwd:) cwd=$4 ;;
      1tool_name:) tool=$4 ;;
    esac
    shift 2
  done
  [ $# -gt 6 ] || return
  key=$4$5 value=$6
  shift 6
  # Of all escapes, only a quote is understood.
  while [ "${#value}" -le 2000 ] || return; do
    case $value in
      *\\?*) return 1 ;;
      *\\) [ $# -gt 1 ] || return ;;
      *) break ;;
    esac
    value=${value%?}\"$1
    shift
  done
  case $tool.$key$1 in
    Bash.command:[,\}]*) command=$value ;;
    Write.file_path:[,\}]* | Edit.file_path:[,\}]* | MultiEdit.file_path:[,\}]*) file=$value ;;
    *) return 1 ;;
  esac
}

# `read` saves a process but takes a byte at a time, so it suits a command and not a file's content.
if [ "$rootbound_script" = pre-shell ]; then
  IFS='' read -r rootbound_head
else
  rootbound_head=$(dd bs=4096 count=1 2>/dev/null)
fi
(
  set -f
  LC_ALL=C state=$rootbound_state
  read_call "$rootbound_head" && is_harmless
) >/dev/null 2>&1 && exit 0
{ printf %s "$rootbound_head" && exec cat; } 2>/dev/null | "$@"
