#!/usr/bin/env bash
# The pack's own hooks. On PreToolUse it holds a command or a patch against rules.sh, and on SessionStart it compares
# the project's .claude/ with source.sums. Like the adapter, whose parts it uses, it prints JSON and exits 0,
# and it reaches its end only if its files are damaged.
#
#   run.sh --pack PACK --layout loose|plugin [--needs-setup] --event PreToolUse|SessionStart
# shellcheck disable=SC2034,SC2154

guard=${BASH_SOURCE[0]:-$run}
guard=${guard//\\//}
case $guard in
  /* | [A-Za-z]:/*) ;;
  *) guard=$PWD/$guard ;;
esac
guard=${guard%/*}
adapter=${guard%-guard}-adapter

# Sets `script` to a file's text without the carriage returns that git may have added. Fails if there is none.
read_script() {
  script=''
  [ ! -r "$1" ] || IFS='' read -r -d '' script <"$1"
  [[ $script != *$'\r'* ]] || script=${script//$'\r'/}
  [ -n "$script" ]
}
load() { read_script "$1" && eval "$script"; }

pack='' layout='' needs_setup='' event=''
while [ $# -gt 0 ]; do
  case $1 in
    --needs-setup) needs_setup=1 ;;
    --pack) pack=${2-} && shift ;;
    --layout) layout=${2-} && shift ;;
    --event) event=${2-} && shift ;;
  esac
  shift
done

main() {
  local is_active=1
  session_dir=$PWD
  find_project || is_active=''
  payload=$(cat)
  [ -n "$is_active" ] || exit 0
  cd "$root" 2>/dev/null || give_up "it cannot enter $root. Check that folder's permissions."
  root=$PWD
  [ "$layout" = plugin ] || guard=$home/.codex/hooks/$pack-guard

  # Each of the two ends with the reply.
  if [ "$event" = SessionStart ]; then load "$guard/source-notice.sh"; else load "$guard/check-call.sh"; fi
  give_up "$guard is damaged. Install or export the pack again."
}

load "$adapter/reply.sh" && load "$adapter/payload.sh" && load "$adapter/project.sh" && load "$adapter/workspace.sh" &&
  declare -F reply read_field find_project drop_workspace_from_path >/dev/null && main
