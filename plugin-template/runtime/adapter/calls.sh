# shellcheck shell=bash disable=SC2154,SC2034
# Turns one Codex event into the runs that Claude Code would make of the hook.

run_for_event() {
  local key=''
  # Claude Code never runs a hook with an `if` on an event that has no tool.
  [ -z "$rule" ] || return 0
  case $event in
    SessionStart) key=source ;;
    SessionEnd) key=reason ;;
    SubagentStart | SubagentStop) key=agent_type ;;
    PreCompact | PostCompact) key=trigger ;;
  esac
  if [ -n "$key" ] && [ -n "$matcher" ]; then
    read_field "$key"
    matcher_accepts "$field" || return 0
  fi
  run_hook "$payload"
}

run_for_tool_call() {
  read_field tool_name
  codex_tool=$field
  case $codex_tool in
    '') unreadable_payload ;;
    apply_patch) run_for_patch ;;
    mcp__*) matcher_accepts "$codex_tool" && run_if_rule_accepts "$payload" ;;
    *spawn_agent) run_for_spawn ;;
    Bash) run_for_shell ;;
    *) matcher_accepts "$codex_tool" && run_if_rule_accepts "$payload" ;;
  esac
}

run_if_rule_accepts() {
  if [ -n "$rule" ]; then
    # A rule or a command that cannot be analysed runs the hook, as in Claude Code.
    [ "$(run_jq rule -j --arg rule "$rule" --arg root "$root" <<<"$1" 2>/dev/null)" != false ] || return 0
  fi
  run_hook "$1"
}

run_for_shell() {
  matcher_accepts Bash || return 0
  local call=$payload
  if [ "$event" = PostToolUse ]; then
    call=$(jq -c '.tool_response |= if type == "string" then {stdout: ., stderr: "", interrupted: false} else . end' \
      <<<"$payload" 2>/dev/null) || unreadable_payload
  fi
  run_if_rule_accepts "$call"
}

# Claude Code renamed Task to Agent. A hook gets the name that its matcher knows.
run_for_spawn() {
  local name call
  if matcher_accepts Agent; then name=Agent; elif matcher_accepts Task; then name=Task; else return 0; fi
  call=$(jq -c --arg name "$name" '.tool_name = $name | .tool_input |= . + {
      subagent_type: (.agent_type // "general-purpose"), prompt: (.message // ""), description: (.task_name // "")}' \
    <<<"$payload" 2>/dev/null) || unreadable_payload
  run_if_rule_accepts "$call"
}

run_for_patch() {
  local wanted='' name words call on_disk i unapproved=''
  local -a records
  for name in Write Edit; do matcher_accepts $name && wanted+=" $name"; done
  [ -n "$wanted" ] || return 0

  # Where links give the folder two names, use the one that CLAUDE_PROJECT_DIR was made from.
  read_field cwd
  [ -z "$field" ] || [ "$field" -ef "$session_dir" ] || session_dir=$field
  words=$(run_jq patch -j --arg cwd "$session_dir" --arg event "$event" <<<"$payload" 2>/dev/null) ||
    unreadable_payload
  eval "records=($words)" # each word was quoted by jq's @sh

  for ((i = 0; i < ${#records[@]}; i += 3)); do
    name=${records[i]} on_disk=${records[i + 1]} call=${records[i + 2]} approved=''
    if [[ $wanted == *$name* ]]; then
      if [ -f "$on_disk" ] && [ -r "$on_disk" ]; then
        call=$(run_jq whole-file -c --rawfile text "$on_disk" --arg event "$event" <<<"$call" 2>/dev/null) ||
          give_up "it cannot read $on_disk."
      fi
      run_if_rule_accepts "$call"
    fi
    [ -n "$approved" ] || unapproved=1
  done
  # Approving one file must not approve the rest of the patch.
  [ -z "$unapproved" ] || approved=''
}
