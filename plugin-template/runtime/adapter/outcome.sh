# shellcheck shell=bash disable=SC2154,SC2034
# Runs the hook's command once, and reads its exit status and output as Claude Code defines them.

# Sets `stdout`, `stderr` and `status`. One pipe carries all three, which spares temporary files.
capture() {
  local mark=$'\036'$$.$RANDOM.$RANDOM$'\036' all
  all=$({
    stderr=$(
      [ ${#hook_env[@]} -eq 0 ] || export "${hook_env[@]}"
      exec "$BASH" -c "$hook_command" 2>&1 >&3 3>&- <<<"$1"
    )
    printf '%s' "$mark$?$mark$stderr"
  } 3>&1) 2>/dev/null
  split_capture "$all" "$mark"
}

split_capture() {
  local LC_ALL=C parts="^(.*)$2([0-9]+)$2(.*)\$"
  [[ $1 =~ $parts ]] || give_up 'its command could not be started.'
  stdout=${BASH_REMATCH[1]%$'\n'} status=${BASH_REMATCH[2]} stderr=${BASH_REMATCH[3]}
}

# A shell or Python that cannot read the hook's script exits with 2, like a hook that blocks. On Stop that never ends.
check_own_script() {
  local LC_ALL=C file mend='Install or export the pack again, or restore that file.'
  local unopened="^[^ ]+: (can't open file|[0-9]+: (cannot|Can't) open) '?([^':]+)" at_line=$'(^|\n)([^\n:]+): ([^ :]+ )?[0-9]+: '
  if [[ ${stderr:0:4096} =~ $unopened ]]; then
    [[ $hook_command != *"${BASH_REMATCH[3]##*/}"* ]] || status=127
  elif [[ ${stderr:0:4096} =~ $at_line ]]; then
    file=${BASH_REMATCH[2]}
    # A hook may well report on a broken script of the user's.
    [[ $hook_command == *"${file##*/}"* || /$file == */.codex/* || $file == "$CLAUDE_PLUGIN_ROOT"/* ]] || return 0
    [ -f "$file" ] || return 0
    ! grep -q $'\r$' "$file" || give_up "$file has CRLF line ends, which a shell cannot read. $mend"
    "$BASH" -O extglob -n "$file" 2>/dev/null || give_up "$file has a syntax error. $mend"
  fi
}

run_hook() {
  local stdout stderr status words='' looks_like_json=$'^(\357\273\277)?[[:space:]]*[{]'
  local verdict='' reason='' context='' message='' halt='' halt_reason='' new_input=''
  capture "$1"
  [ "$status" = 0 ] || check_own_script

  if [[ $stdout =~ $looks_like_json ]]; then
    words=$(printf '%s\036%s' "$1" "$stdout" |
      run_jq answer -Rjs --arg event "$event" --arg tool "${codex_tool-}" 2>/dev/null)
    # An answer that is lost may have been a refusal.
    [ -n "$words" ] || run_jq answer -n --arg event '' --arg tool '' 2>/dev/null || [ $? = 5 ] ||
      give_up "$adapter/answer.jq is damaged. Install or export the pack again."
  fi
  if [ -n "$words" ]; then
    eval "$words" # assignments to the locals above, quoted by jq's @sh
    stdout=''
  fi

  if [ "$status" = 2 ] && [ "$event" != PermissionRequest ]; then
    block "${stderr:-${reason:-$stdout}}"
    return
  fi
  [ "$status" = 0 ] || append for_user "A $event hook of $pack ended with status $status: $hook_command"
  case $event in
    PreToolUse | PostToolUse) append for_user "$stdout" ;;
    *) advise "$stdout" ;;
  esac
  advise "$context"
  advise "$stderr"
  append for_user "$message"
  [ -z "$halt" ] || stop "$halt_reason"
  [ -z "$new_input" ] || updated_input=$new_input
  case $verdict in
    allow) approved=1 ;;
    deny) block "$reason" ;;
    ask) block "${reason:+$reason$'\n'}A hook wants the user to confirm this call, and Codex hooks cannot ask. Do not \
work around it: tell the user, who can do it themselves." ;;
  esac
}
