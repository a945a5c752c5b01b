# Claude Code's payload, for the gate. It is one line of compact JSON, in which the caller comes before the tool's
# input, and the command or the path comes first in that input. Anything else fails, and is left to Node.
# shellcheck shell=sh disable=SC2034,SC2086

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

client_id() { client=${CLAUDE_PID:-0}; }
