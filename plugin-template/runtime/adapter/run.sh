#!/usr/bin/env bash
# Runs one Claude Code hook under Codex: Codex's payload comes in on stdin, and JSON that the event accepts goes out.
#
#   run.sh --pack PACK --layout loose|plugin [--needs-setup] --event EVENT
#          [--native] [--matcher MATCHER] [--if RULE] [--env NAME=VALUE]... -- 'SHELL COMMAND'
#   run.sh --pack PACK --layout loose|plugin [--needs-setup] --replay-compaction
#
# It exits with 0: Codex throws away a failed hook's text and lets the call go ahead. With damaged files it reaches its
# end instead, and the launcher in hooks.json, which names this file in `run`, reports that.
# Starting jq costs about as much as a whole hook, so it runs only where bash cannot do the job.
# Where bash reads jq's output, -j keeps line ends out of it: on Windows they would be CRLF.
# shellcheck disable=SC2034,SC2154

adapter=${BASH_SOURCE[0]:-$run}
adapter=${adapter//\\//}
case $adapter in
  /* | [A-Za-z]:/*) ;;
  *) adapter=$PWD/$adapter ;;
esac
adapter=${adapter%/*}

# Sets `script` to a file's text without the carriage returns that git may have added. Fails if there is none.
read_script() {
  script=''
  [ ! -r "$1" ] || IFS='' read -r -d '' script <"$1"
  [[ $script != *$'\r'* ]] || script=${script//$'\r'/}
  [ -n "$script" ]
}
load() { read_script "$1" && eval "$script"; }

pack='' layout='' needs_setup='' event='' matcher='' rule='' replay='' native='' hook_command=''
hook_env=()

parse_arguments() {
  local problem=''
  while [ $# -gt 0 ]; do
    case $1 in
      --needs-setup) needs_setup=1 ;;
      --native) native=1 ;;
      --replay-compaction) replay=1 event=SessionStart ;;
      --pack) pack=${2-} && shift ;;
      --layout) layout=${2-} && shift ;;
      --event) event=${2-} && shift ;;
      --matcher) matcher=${2-} && shift ;;
      --if) rule=${2-} && shift ;;
      --env) hook_env+=("${2-}") && shift ;;
      --) hook_command=${2-} && shift ;;
      *) problem="unknown argument $1" ;;
    esac
    shift
  done
  case $pack in '' | .* | */*) problem='--pack needs the name of a pack' ;; esac
  case $layout in loose | plugin) ;; *) problem='--layout must be loose or plugin' ;; esac
  [ -n "$event" ] || problem='--event is missing'
  [ -n "$hook_command$replay" ] || problem='the command after -- is missing'
  [ -z "$problem" ] || give_up "$problem. Install the pack again to restore its hooks.json."
}

main() {
  local is_active=1
  parse_arguments "$@"
  session_dir=$PWD
  find_project || is_active=''

  # Read even when the hook stays silent, so that Codex never writes to a closed pipe.
  # `read` spares a process but takes a byte at a time, so `cat` gets the rest of a long payload.
  LC_ALL=C IFS='' read -r -d '' -n 2048 payload && payload+=$(cat)
  [ -n "$is_active" ] || exit 0

  if [ -n "$replay" ]; then
    replay_compaction
    reply
  fi

  [ -n "$native" ] || command -v jq >/dev/null || give_up 'jq is not on PATH. Install jq 1.6 or later, then try again.'
  enter_project
  distrust_workspace

  # A hook that was written for Codex gets its payload and folder, and answers it directly.
  if [ -n "$native" ]; then
    [ ${#hook_env[@]} -eq 0 ] || export "${hook_env[@]}"
    cd "$session_dir" && exec "$BASH" -c "$hook_command" <<<"$payload"
  fi

  case $event in
    PreToolUse | PostToolUse | PermissionRequest) run_for_tool_call ;;
    *) run_for_event ;;
  esac
  case $event in PreCompact | PostCompact) keep_for_after_compaction ;; esac
  reply
}

load "$adapter/reply.sh" && load "$adapter/payload.sh" && load "$adapter/project.sh" && load "$adapter/workspace.sh" &&
  load "$adapter/calls.sh" && load "$adapter/outcome.sh" && load "$adapter/compaction.sh" &&
  declare -F reply matcher_accepts enter_project distrust_workspace run_for_patch run_hook replay_compaction >/dev/null &&
  main "$@"
