#!/bin/sh
# gate.sh SCRIPT COMMAND...
# Ends at once if the hook SCRIPT would have nothing to do, and else runs COMMAND, which starts Node. It never refuses.
# It can be run, or sourced with those arguments set. Its variables stay in a subshell, so COMMAND sees none of them.

@INCLUDES@

has_nothing_to_do() (
  LC_ALL=C
  state=${ROOTBOUND_ROOT:-${CLAUDE_CONFIG_DIR:-$HOME/.claude}}/rootbound
  case $state in /*) ;; *) exit 1 ;; esac
  if [ "$1" = post-shell ]; then
    client_id && ! has_running_slot
  else
    set -f
    read_call "$rootbound_head" && is_harmless
  fi
) >/dev/null 2>&1

rootbound_script=$1
shift
if [ "$rootbound_script" = post-shell ]; then
  has_nothing_to_do post-shell && exit 0
elif command -v cat >/dev/null; then
  # `read` saves a process but takes a byte at a time, so it suits a command and not a file's content.
  if [ "$rootbound_script" = pre-shell ]; then
    IFS='' read -r rootbound_head
  else
    rootbound_head=$(dd bs=4096 count=1 2>/dev/null)
  fi
  has_nothing_to_do "$rootbound_script" && exit 0
  { printf %s "$rootbound_head" && exec cat; } 2>/dev/null | "$@"
  exit
fi
"$@"
