# shellcheck shell=bash disable=SC2154
# Refuses a call that breaks a deny rule or leaves invalid JSON. rules.sh lists `rules` as pairs of a kind and a pattern.

# Whether the text holds each literal word of the pattern. Most calls end here, with no program started.
has_words_of() {
  local word words IFS=' '
  [[ $2 != *[[\{\\]* ]] || return 0
  # bash 3.2 takes a character of IFS literally in a pattern, so nothing is matched while IFS has these.
  IFS=$' \t\n*?/:<>|&;~"\''
  # shellcheck disable=SC2206
  words=($2)
  IFS=' '
  for word in "${words[@]}"; do
    [[ $word == -* || $word == . || $word == .. || $1 == *"$word"* ]] || return 1
  done
}

may_break_a_rule() {
  local LC_ALL=C i text command='"command": ?"(([^"\]|\\.)*)"'
  # bash 3.2 replaces in quadratic time.
  [[ ${#payload} -lt 4096 && $payload != *'\u'* && $payload =~ $command ]] || return 0
  text=${BASH_REMATCH[1]//\\\\\\n/}
  text=${text//[\\\"\']/}
  for ((i = 0; i < ${#rules[@]}; i += 2)); do
    if [ "${rules[i]}" = Bash ]; then
      has_words_of "$text" "${rules[i + 1]}" && return 0
    elif [[ ${rules[i]} != JSON || $text == *'*** Begin Patch'* ]]; then
      has_words_of "$text $session_dir $HOME" "${rules[i + 1]}" && return 0
    fi
  done
  return 1
}

check_call() {
  local tool text refusals part program='' rules=()
  command -v jq >/dev/null || give_up 'jq is not on PATH. Install jq 1.6 or later, then try again.'
  load "$guard/rules.sh" 2>/dev/null && [ ${#rules[@]} -gt 0 ] || return 1
  read_field tool_name
  tool=$field
  case $tool in Bash | apply_patch) ;; '') unreadable_payload ;; *) return 0 ;; esac
  read_field cwd
  [ -z "$field" ] || [ "$field" -ef "$session_dir" ] || session_dir=$field
  may_break_a_rule || return 0

  text=$(jq -er '.tool_input.command | strings' <<<"$payload" 2>/dev/null) || unreadable_payload
  for part in main shell command path patch json; do
    read_script "$guard/$part.awk" || return 1
    program+=$script
  done
  refusals=$(printf '%s\n' "$text" | LC_ALL=C awk -f <(printf '%s' "$program") \
    "$tool" "$pack" "$root" "$(pwd -P)" "$session_dir" "${rules[@]}" 2>/dev/null) ||
    give_up 'its guard could not analyse this call. Try a simpler one, and check that awk is on PATH.'
  [ -z "$refusals" ] || block "$refusals"
}

set -f
check_call && reply
