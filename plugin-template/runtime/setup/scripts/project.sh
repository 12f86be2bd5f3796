# shellcheck shell=bash disable=SC2154,SC2034
# Finds the plugin's marketplace and the project, and refuses a project that must not be set up.

# Codex keeps a plugin in .../plugins/cache/MARKETPLACE/PLUGIN/VERSION.
find_marketplace() {
  local shape='/plugins/cache/([A-Za-z0-9_-]+)/[^/]+/[^/]+$'
  [[ $plugin =~ $shape ]] ||
    refuse "this copy of the plugin is not installed. Add the plugin in Codex, then run its set-up skill."
  marketplace=${BASH_REMATCH[1]}
}

# The nearest folder that has a pack or is the top of a repository; else the nearest with an agent's settings.
nearest_project() {
  local dir=$PWD marked=''
  while [ -n "$dir" ] && [ ! "$dir" -ef "$HOME" ]; do
    if [ -f "$dir/$manifest" ] || [ -e "$dir/.git" ]; then
      marked=$dir
      break
    fi
    if [ -z "$marked" ] && { [ -d "$dir/.codex" ] || [ -d "$dir/.claude" ]; }; then
      marked=$dir
    fi
    dir=${dir%/*}
  done
  printf '%s' "${marked:-$PWD}"
}

enter_project() {
  cd -P "${1:-.}" 2>/dev/null || refuse "it cannot enter ${1:-.}. Name the project's folder."
  [ $# -gt 0 ] || cd "$(nearest_project)" || exit 1
  root=$PWD
  local folded
  folded=$(tr '[:upper:]' '[:lower:]' <<<"$root/")
  if [ "$root" -ef "$HOME" ] || [ "$root" -ef "$codex_home" ] || [ .codex -ef "$codex_home" ] ||
    [[ $root == / || $root/ == "${plugin%/*/*/*}"/* || $folded == */.git/* ]] ||
    [[ $folded == */.claude/* && ${folded##*/.claude/} != worktrees/* ]]; then
    refuse "$root is no project. Run it in the project's folder, or give that folder as the argument."
  fi
}

# Answers a question of plan.jq. The long values go through stdin, since an argument has a size limit.
ask() {
  printf '%s\n%s\n' "$installed" "$(printf '%s' "${outcomes:-}" | jq -Rs .)" |
    jq -nj -f "$scripts/plan.jq" --slurpfile plan "$scripts/plan.json" --slurpfile descriptor "$payload/$descriptor" \
      --arg marketplace "$marketplace" --arg question "$1" --arg path "${2:-}" --arg form "${3:-${form:-full}}"
}

# Sets `installed` to the text of the project's manifest.
check_project() {
  local path other name
  for path in "$manifest" "$descriptor" "$base"; do
    look_at "$path"
    [ -z "$obstacle" ] || refuse "$obstacle. Put a real folder or file there, or use ccgs-pack."
  done
  [ ! -e .ccgs-pack-work/journal.json ] || refuse "a run of ccgs-pack is unfinished here. Run that command again."
  installed='{"format": 1, "packs": {}, "folders": []}'
  if [ -e "$manifest" ]; then
    installed=$(jq -cse 'select(length == 1)[0] | select(.format == 1 and (.folders | type) == "array"
      and (.packs | type) == "object" and all(.packs[].files[]; .path | type == "string"))' "$manifest" 2>/dev/null) ||
      refuse "$manifest is damaged, or newer than this plugin. Restore it from git, or update the plugin."
  fi
  if [ -e ".codex/manifest/$pack.loose.json" ] || [ "$(ask layout)" = loose ]; then
    refuse "$pack is installed here as loose files, and the plugin would double its skills and hooks.
Remove the plugin, or switch the project to it with \`ccgs-pack install SOURCE --into $(printf %q "$PWD")\`,
with the pack's folder, git URL or release archive as SOURCE."
  fi
  for other in .codex/manifest/*.plugin.json .codex/manifest/*.loose.json; do
    name=${other##*/}
    [ ! -e "$other" ] || jq -e --arg name "${name%%.*}" '.packs | has($name)' <<<"$installed" >/dev/null ||
      refuse "$other is here, but $manifest does not list that pack. Restore the manifest from git."
  done
  path=$(ask outdated)
  [ -z "$path" ] || refuse "this project has the files of another build of $pack, and set-up replaces nothing.
Update them with \`ccgs-pack install SOURCE --into $(printf %q "$PWD")\`,
with the pack's folder, git URL or release archive as SOURCE. That keeps your edits. These differ:
$path"
}
