# shellcheck shell=bash disable=SC2154,SC2034
# Reads fields of Codex's payload, and tests Claude Code's matchers.

unreadable_payload() {
  give_up 'Codex sent a payload that the adapter cannot read. Rebuild the pack with a newer ccgs-pack.'
}

# run_jq PROGRAM OPTION...: runs one of the adapter's jq programs.
run_jq() { read_script "$adapter/$1.jq" && jq "${@:2}" "$script"; }

# Sets `field` to a top-level string of the payload, or to nothing. Quotes inside JSON strings are escaped, so a key
# that occurs once, with a value free of escapes, can be read without a parser.
read_field() {
  local LC_ALL=C plain="\"$1\": ?\"([^\"\\]*)\"" twice="\"$1\":.*\"$1\":"
  field=''
  [[ $payload == *"\"$1\""* ]] || return 0
  if [[ ! $payload =~ $twice && $payload =~ $plain ]]; then
    field=${BASH_REMATCH[1]}
  else
    field=$(jq -j --arg key "$1" '.[$key] | strings' <<<"$payload" 2>/dev/null)
  fi
}

# A matcher is empty or `*`, a list of exact names, or else an unanchored JavaScript regex.
matcher_accepts() {
  local LC_ALL=C names='^[A-Za-z0-9_ ,|-]*$' also_posix='^([A-Za-z0-9_-]|\.\*|\.)+$'
  if [ -z "$matcher" ] || [ "$matcher" = '*' ]; then
    return 0
  elif [[ $matcher =~ $names ]]; then
    [[ "|${matcher//[ ,]/|}|" == *"|$1|"* ]]
  elif [[ $matcher =~ $also_posix ]]; then
    [[ $1 =~ $matcher ]]
  else
    case $(jq -jn --arg name "$1" --arg regex "$matcher" '$name | test($regex)' 2>/dev/null) in
      true) return 0 ;;
      false) return 1 ;;
      *) give_up "its matcher $matcher is not a regular expression. Correct it in the pack's source." ;;
    esac
  fi
}
