# shellcheck shell=bash disable=SC2154
# Collects what the hook's runs had to say, and prints it as the JSON that Codex accepts for the event.

for_model='' for_user='' block_reason='' stop_reason='' updated_input='' approved=''

# append VARIABLE TEXT: adds TEXT on a line of its own, once, since a hook may say the same of each file in a patch.
append() {
  local LC_ALL=C so_far=${!1}
  [[ $2 == *[![:space:]]* ]] || return 0
  [[ $'\n'$so_far$'\n' == *$'\n'"$2"$'\n'* ]] || printf -v "$1" '%s' "${so_far:+$so_far$'\n'}$2"
}

# Gives the text to the model where the event has a way to, and else to the user.
advise() {
  case $event in
    SessionStart | UserPromptSubmit | SubagentStart | PreToolUse | PostToolUse | PreCompact | PostCompact)
      append for_model "$1" ;;
    *) append for_user "$1" ;;
  esac
}

block() {
  local reason=$1
  [[ $reason == *[![:space:]]* ]] || reason="Blocked by a $event hook of $pack, which gave no reason."
  case $event in
    PreToolUse | PostToolUse | PermissionRequest | UserPromptSubmit | Stop | SubagentStop) append block_reason "$reason" ;;
    PreCompact) append stop_reason "$reason" ;;
    *) append for_user "$reason" ;;
  esac
}

# Codex cannot end the turn from a hook before a call, so there the call is refused instead.
stop() {
  case $event in
    PreToolUse | PermissionRequest) block "$1" ;;
    *) append stop_reason "${1:-Stopped by a $event hook of $pack.}" ;;
  esac
}

# Ends a run that the adapter cannot carry out. A guard that could not look at a call refuses it.
give_up() {
  local message="${pack:-A pack} cannot run its ${event:+$event }hook: $1"
  if [ "$event" = PreToolUse ]; then block "$message"; else append for_user "$message"; fi
  approved=''
  reply
}

# Sets `quoted` to the text as a JSON string. Long texts go to jq, as bash 3.2 replaces in quadratic time.
# Like Claude Code, it keeps at most 10,000 characters. The end stays, since it holds the last hook's or file's words.
quote() {
  local LC_ALL=C text=$1 slash=\\ cut='if length <= 10000 then . else
    .[:7500] + "\n[Hook output truncated: \(length - 9800) of \(length) characters were cut here.]\n" + .[length - 2300:] end'
  if [ ${#text} -gt 4096 ] && quoted=$(printf '%s' "$text" | jq -Rs "$cut" 2>/dev/null); then return; fi
  [ ${#text} -le 10000 ] || text=${text:0:9800} text="${text%[[:space:]]*} [Hook output truncated: the rest was cut.]"
  text=${text//"$slash"/\\u005c}
  text=${text//\"/\\u0022}
  text=${text//$'\n'/\\n}
  text=${text//$'\t'/\\t}
  if [[ $text == *[[:cntrl:]]* ]]; then
    local code character
    for code in 0{1..9} 1{0..9} {0,1}{a,b,c,d,e,f}; do
      printf -v character '%b' "\\x$code"
      text=${text//"$character"/\\u00$code}
    done
  fi
  quoted=\"$text\"
}

reply() {
  local top='' specific='' quoted
  if [ -n "$block_reason" ]; then
    quote "$block_reason"
    case $event in
      PreToolUse) specific+=',"permissionDecision":"deny","permissionDecisionReason":'$quoted ;;
      PermissionRequest) specific+=',"decision":{"behavior":"deny","message":'$quoted'}' ;;
      *) top+=',"decision":"block","reason":'$quoted ;;
    esac
  elif [ "$event" = PreToolUse ] && [ -n "$updated_input" ]; then
    specific+=',"permissionDecision":"allow","updatedInput":'$updated_input
  elif [ "$event" = PermissionRequest ] && [ -n "$approved" ]; then
    specific+=',"decision":{"behavior":"allow"}'
  fi
  if [ -n "$stop_reason" ]; then quote "$stop_reason" && top+=',"continue":false,"stopReason":'$quoted; fi
  if [ -n "$for_user" ]; then quote "$for_user" && top+=',"systemMessage":'$quoted; fi
  if [ -n "$for_model" ]; then quote "$for_model" && specific+=',"additionalContext":'$quoted; fi
  [ -z "$specific" ] || top+=',"hookSpecificOutput":{"hookEventName":"'$event'"'$specific'}'
  [ -z "$top" ] || [ "$event" = SessionEnd ] || printf '{%s}\n' "${top#,}"
  exit 0
}
