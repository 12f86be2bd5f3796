#!/usr/bin/env bash
# The story gate: a PreToolUse hook that warns of, or refuses, a Write or Edit that would close a story.
# shellcheck source-path=SCRIPTDIR

payload=$(cat)
# Most edits are to other files, and need not wait for jq.
case $payload in *.[Mm][Dd]\"* | *sprint-status.yaml\"*) ;; *) exit 0 ;; esac

if ! command -v jq >/dev/null; then
  case $payload in *[Ee]pics* | *sprint-status.yaml*) ;; *) exit 0 ;; esac
  echo 'The story gate cannot read this edit. Check that jq 1.6 or later is on PATH.' >&2
  # Only a project with a setting can have asked for a refusal.
  [ -e production/gates.json ] && exit 2 || exit 0
fi

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
. "$scripts/../../studio-status/scripts/state.sh"
. "$scripts/story.sh"
. "$scripts/gate-setting.sh"

refuse() {
  echo "$1" >&2
  exit 2
}

warn() {
  jq -n --arg text "$1" '{systemMessage: $text, hookSpecificOutput: {hookEventName: "PreToolUse", additionalContext: $text}}'
}

# Sets `project` and `story` from a story's absolute path. The path names the project, wherever the session started.
split_story_path() {
  matches_in_any_case "$1" '^(.*/)(production/epics/.*)$' || return 1
  project=${BASH_REMATCH[1]} story=${BASH_REMATCH[2]}
  is_story "$story"
}

locate_story() {
  split_story_path "$1" || split_story_path "$(cd "${1%/*}" 2>/dev/null && pwd -P)/${1##*/}"
}

words=$(jq -j '.cwd as $cwd
  | def absolute: split("\\") | join("/") | if test("^([A-Za-z]:)?/") then . else "\($cwd // env.PWD)/\(.)" end
      | reduce (. / "/")[] as $part ([];
          if $part == ".." then .[:-1] elif $part == "." or ($part == "" and . != []) then . else . + [$part] end)
      | join("/");
  @sh "file=\(.tool_input.file_path | absolute) origin=\(.move.from // .tool_input.file_path | absolute)"' \
  <<<"$payload" 2>/dev/null) || refuse 'The story gate cannot read this edit. Check that jq 1.6 or later is on PATH.'
file='' origin=''
eval "$words" # assignments to those two, quoted by jq's @sh

[ -f "$origin" ] || origin=/dev/null
if [[ $file == */"$sprint_file" ]]; then
  project=${file%"$sprint_file"} story=$sprint_file
else
  locate_story "$origin" && is_closed "$(status_of <"$origin")" && exit 0
  locate_story "$file" || exit 0
fi

after=$(jq -j --rawfile before "$origin" -f "$scripts/after-edit.jq" <<<"$payload" 2>/dev/null) ||
  refuse "The story gate cannot work out what this edit would leave in $story. Check that the file is readable."
if [ "$story" = "$sprint_file" ]; then
  cd "$project" 2>/dev/null || exit 0
  story=$(comm -13 <(clean_lines "$sprint_file" | done_in_sprint) <(done_in_sprint <<<"$after") | open_stories | sed -n 1p)
  [ -n "$story" ] || exit 0
  story="$story in $sprint_file"
else
  is_closed "$(status_of <<<"$after")" || exit 0
fi

gate=warn gate_note='default; there is no production/gates.json'
cd "$project" 2>/dev/null && read_gate
advice="Close it with the close-story skill, which checks its evidence and then sets the status."
case $gate in
  warn) warn "This edit closes $story with no closure receipt. $advice The story gate is set to warn ($gate_note)." ;;
  enforce) refuse "The story gate refuses this edit, because it would close $story. Nothing was changed. $advice \
Send any other changes again without the status. Only the user may relax the gate, which is set to enforce ($gate_note)." ;;
  error) refuse "The story gate refuses to close $story, because its setting is wrong: $gate_note. Nothing was changed. \
Ask the user which value they want. $advice" ;;
esac
