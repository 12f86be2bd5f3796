# shellcheck shell=bash disable=SC2034
# Reads a game project's state. The kit's other scripts source this file.

export LC_ALL=C
handoff_dir=production/session-logs

# Changes to the nearest folder with studio files, else the top of the repository, else stays.
enter_project() {
  local dir=${CLAUDE_PROJECT_DIR:-$PWD}
  cd "$dir" || exit 1
  dir=$PWD
  while [ -n "$dir" ]; do
    if [ -e "$dir/.git" ] || [ -d "$dir/.codex/manifest" ] || [ -f "$dir/production/stage.txt" ] ||
      [ -f "$dir/production/review-mode.txt" ] || [ -d "$dir/production/session-state" ] ||
      [ -d "$dir/$handoff_dir" ]; then
      cd "$dir" || exit 1
      return
    fi
    dir=${dir%/*}
  done
}

# Prints a file's trimmed lines, whatever saved it: a BOM, CRLF, or the UTF-16 of PowerShell's `>`.
clean_lines() {
  [ -f "$1" ] || return 0
  case $(head -c 2 "$1" | tr -d '\000') in
    $'\377\376' | $'\376\377') iconv -f UTF-16 -t UTF-8 "$1" ;;
    *) cat "$1" ;;
  esac | tr '\r' '\n' | sed -e $'1s/^\357\273\277//' -e 's/^[[:space:]]*//' -e 's/[[:space:]]*$//' -e '/^$/d'
}

first_line() { clean_lines "$1" | sed -n 1p | cut -c 1-200; }
letters_of() { printf '%s' "$1" | tr '[:upper:]' '[:lower:]' | tr -cd '[:lower:]'; }

# Prints the last of the given paths that is a file. Globs expand in order, so this is the highest name.
last_file() {
  local path last=''
  for path; do [ -f "$path" ] && last=$path; done
  printf '%s' "$last"
}
has_file() { [ -n "$(last_file "$@")" ]; }

latest_handoff() { last_file "$handoff_dir"/handoff-[0-9]*.md; }

engine_is_configured() {
  local folder
  for folder in .codex .claude; do
    clean_lines "$folder/docs/technical-preferences.md" | grep -iE '^([-*] )?\*\*Engine\*\*: *[^[ ]' >/dev/null && return 0
  done
  return 1
}

has_engine() {
  has_file project.godot src/project.godot ./*.uproject ProjectSettings/ProjectVersion.txt || engine_is_configured
}

has_ten_source_files() {
  [ -n "$(find src -type f 2>/dev/null | grep -E '\.(gd|cs|cpp|c|h|py|rs|lua|js|ts|tscn|tres)$' | sed -n '10{p;q;}')" ]
}

inferred_stage() {
  if has_ten_source_files; then echo Production
  elif has_file docs/architecture/[Aa][Dd][Rr]-*.md; then echo Pre-Production
  elif engine_is_configured; then echo Technical Setup
  elif has_file design/gdd/systems-index.md; then echo Systems Design
  else echo Concept
  fi
}

# Sets `stage` and `stage_note`.
read_stage() {
  local recorded
  recorded=$(first_line production/stage.txt)
  stage_note=''
  case $(letters_of "$recorded") in
    concept) stage=Concept ;;
    systemsdesign) stage='Systems Design' ;;
    technicalsetup) stage='Technical Setup' ;;
    preproduction) stage=Pre-Production ;;
    production) stage=Production ;;
    polish) stage=Polish ;;
    release) stage=Release ;;
    *)
      stage=$(inferred_stage)
      stage_note=" (inferred from the files${recorded:+; production/stage.txt says \"$recorded\", which is not a stage})"
      ;;
  esac
}

# Sets `review_mode` and `review_note`.
read_review_mode() {
  local recorded
  recorded=$(first_line production/review-mode.txt)
  review_mode=$(letters_of "$recorded") review_note=''
  case $review_mode in
    full | lean | solo) ;;
    *)
      review_mode=lean
      review_note=" (default${recorded:+; production/review-mode.txt says \"$recorded\", not full, lean or solo})"
      ;;
  esac
}

# matches_in_any_case TEXT REGEX: starts no process, since studio-status asks this of every story.
matches_in_any_case() {
  local LC_ALL=C result=0
  shopt -s nocasematch
  [[ $1 =~ $2 ]] || result=1
  shopt -u nocasematch
  return $result
}

# Prints one field (in lower case: epic, feature or task) of the first STATUS block.
focus_field() {
  local line value='' inside='' opening='^<!-- *status *-->' closing='<!-- */ *status *-->'
  local field="^[-* ]*$1[* ]*:(\\*\\*)?[[:blank:]]*(.*)"
  while IFS= read -r line || [ -n "$line" ]; do
    if [ -z "$inside" ]; then
      ! matches_in_any_case "$line" "$opening" || inside=1
    elif matches_in_any_case "$line" "$closing"; then
      break
    elif matches_in_any_case "$line" "$field"; then
      value=${BASH_REMATCH[2]:0:200}
    fi
  done < <(clean_lines production/session-state/active.md | grep -aiE -e '<!--' -e "$1")
  printf '%s\n' "$value"
}

# Sets `epic`, `feature` and `task`.
read_focus() {
  epic=$(focus_field epic) feature=$(focus_field feature) task=$(focus_field task)
}

print_status() {
  local handoff
  read_stage
  read_review_mode
  read_focus
  echo "Stage: $stage$stage_note"
  echo "Review mode: $review_mode$review_note"
  [ -z "$epic" ] || echo "Epic: $epic"
  [ -z "$feature" ] || echo "Feature: $feature"
  [ -z "$task" ] || echo "Task: $task"
  [ -n "$epic$feature$task" ] || echo 'Focus: none recorded'
  handoff=$(latest_handoff)
  [ -z "$handoff" ] || echo "Latest handoff: $handoff"
}
