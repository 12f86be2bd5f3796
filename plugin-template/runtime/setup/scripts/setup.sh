#!/usr/bin/env bash
# Puts a plugin's project files into a project, and records them as `ccgs-pack install` would.
#
#   setup.sh [PROJECT]
#
# Exits with 1 if it refuses or fails, and with 2 if it may not write.
# shellcheck source-path=SCRIPTDIR disable=SC2034
set -euo pipefail
export LC_ALL=C
unset CDPATH TAR_OPTIONS

refuse() {
  printf 'Set-up stopped: %s\n' "$1" >&2
  exit 1
}

for tool in jq tar iconv; do
  command -v "$tool" >/dev/null || refuse "it needs $tool. Install that, then run it again."
done
case $#:${1:-} in
  0: | 1:[!-]*) ;;
  *) refuse "the only argument is the project's folder, which is optional." ;;
esac

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
plugin=${scripts%/*/*/*}
payload=$plugin/assets/project
pack=$(jq -r .pack "$scripts/plan.json")
manifest=.codex/manifest/installed-files.json
descriptor=.codex/manifest/$pack.plugin.json
base=.codex/manifest/$pack.base.jsonl
config=.codex/config.toml
codex_home=${CODEX_HOME:-$HOME/.codex}

. "$scripts/project.sh"
. "$scripts/survey.sh"
. "$scripts/write.sh"

find_marketplace
enter_project "$@"
check_project
survey
if [ -n "$created$appended" ] || [ "$(ask manifest)" != "$(jq . <<<"$installed")" ] || [ ! -e "$base" ]; then
  check_writable
  stage
  commit
  echo "Set up $pack in $root."
else
  echo "$pack is already set up in $root. Nothing changed."
fi

[ -z "$skipped" ] || printf '\nSkipped, and left as it is:\n%s' "$skipped"
[ -z "$notes" ] || printf '\nNote:\n%s' "$notes"
printf '%s' "$lines_to_add"
printf '\nNext:\n  - Start a new Codex session in that folder, and trust the project.\n'
[ ! -f "$plugin/hooks/hooks.json" ] || echo "  - Review and approve the hooks in /hooks."
jq -r 'select(.start != "") | "  - Run $\(.pack):\(.start)."' "$payload/$descriptor"
