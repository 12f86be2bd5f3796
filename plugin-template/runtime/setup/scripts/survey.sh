# shellcheck shell=bash disable=SC2154,SC2034
# Decides what becomes of each project file. Only reads. Lists have one path a line.

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c1-64
}

# Sets `missing` to the topmost part of a path that is absent, and `obstacle` to what forbids writing it.
look_at() {
  local rest=$1/ part=''
  missing='' obstacle=''
  while [ -n "$rest" ]; do
    part=${part:+$part/}${rest%%/*} rest=${rest#*/}
    if [ -L "$part" ]; then
      obstacle="$part is a link"
    elif [ ! -e "$part" ]; then
      missing=$part
    elif [ -n "$rest" ]; then
      [ ! -d "$part" ] || continue
      obstacle="$part is not a folder"
    elif [ ! -f "$part" ] || [ ! -r "$part" ]; then
      obstacle="$part is not a readable file"
    fi
    break
  done
}

skip() { skipped+="  - $path: $1"$'\n'; }
note() { notes+="  - $1"$'\n'; }
# ACTION [HASH], for the manifest.
outcome() { outcomes+="$1"$'\037'"$path"$'\037'"${2:-}"$'\037'"$missing"$'\n'; }

# A script cannot parse TOML, so any line that may hold the setting counts.
user_sets() { grep -Eqs "^[^#]*$1" "$codex_home/config.toml"; }

choose_config_form() {
  form=full
  if user_sets "(network_access|credential_broker)[\"']?[[:space:]]*=[[:space:]]*true"; then
    form=no-network
  fi
  if user_sets "status_line[\"']?[[:space:]]*="; then
    if [ "$form" = full ]; then form=no-status-line; else form=plain; fi
  fi
}

has_network() { [[ $(ask wanted "$path" "$1") == *'network_proxy = true'* ]]; }

offer_entries() {
  skip "$1"
  lines_to_add+=$'\n'"Add to $path what it lacks of this, and keep your own values."
  [ "$path" != "$config" ] || lines_to_add+=" Keys above the first [table] go at the top, and no [table] may appear twice."
  lines_to_add+=$'\n\n'$(ask wanted "$path" plain)$'\n'
  if has_network full; then
    note "The lines for $path give no network access: copied in part, they could allow every host.
    \`ccgs-pack install SOURCE --into $(printf %q "$PWD") --merge\` adds the access together with its limit,
    with the pack's folder, git URL or release archive as SOURCE."
  fi
}

survey_new_file() {
  created+=$path$'\n'
  if [ "$mode" = entries ]; then
    outcome create "$(ask wanted "$path" | sha256)"
    if has_network full && ! has_network "$form"; then
      note "$pack gets no network in the sandbox, because its limit would clash with $codex_home/config.toml."
    fi
  else
    outcome create
  fi
  if [ -f "$claude_copy" ] && [ "$(tr -d '\r' <"$claude_copy" | sha256)" != "$claude_hash" ]; then
    note "$path has the pack's starting text. Copy over what you want to keep from $claude_copy."
  fi
}

survey_block() {
  if grep -Eiq "^[^[:alnum:]\`]*<!--[[:space:]]*(BEGIN|END)[[:space:]]+${pack}[[:space:]]*-->[[:space:]]*\$" "./$path"; then
    [ "$owner" = us ] || skip "it already has a marker of $pack"
  elif ! iconv -f UTF-8 -t UTF-16 <"$path" >/dev/null 2>&1 || [ "$(tr -dc '\0' <"$path" | wc -c)" -gt 0 ]; then
    skip "it is not UTF-8 text"
  elif [ ! -w "$path" ] && [ -w "$(dirname "./$path")" ]; then
    skip "it is read-only"
  else
    appended+=$path$'\n'
    outcome join "$(sha256 <"$path")"
  fi
}

# Whether git ignores a file in the folder of $path on purpose: by a rule that names the folder, or with the user's text.
is_ignored_on_purpose() {
  local rule file
  while IFS=$'\t' read -r rule file; do
    [[ $rule == *:!* ]] || { [[ $rule != *.codex* && $rule != *.agents* ]] && [ ! -e "$file" ]; } || return 0
  done < <(cut -d $'\037' -f 2 <<<"$files" | grep "^${path%/*}/" |
    git -c core.fsmonitor=false check-ignore --verbose --stdin 2>/dev/null)
  return 1
}

# Whether the project has settings whose place the starter at $path would take.
is_withheld() {
  local sign unfilled
  [[ $'\n'$withholdable$'\n' == *$'\n'"$path"$'\n'* ]] || return 1
  while IFS=$'\037' read -r sign unfilled; do
    [ ! -f "./$sign" ] || { [ -n "$unfilled" ] && grep -qF -e "$unfilled" "./$sign"; } || return 0
  done < <(ask signs "$path")
  return 1
}

survey() {
  local mode path owner claude_copy claude_hash files withholdable
  created='' appended='' outcomes='' skipped='' notes='' lines_to_add=''
  choose_config_form
  files=$(ask files) withholdable=$(ask withholdable)
  while IFS=$'\037' read -r mode path owner claude_copy claude_hash; do
    look_at "$path"
    [ "$owner" != forbidden ] || obstacle='set-up never writes this path'
    if [[ $path == .*/.gitignore && $owner != us ]] && is_ignored_on_purpose; then
      obstacle='its rules would undo those by which you ignore files there'
    fi
    if [ "$mode" = entries ] && [ "$owner" != us ] && { [ -z "$missing" ] || [ "$owner" != nobody ]; }; then
      offer_entries "${obstacle:-it holds other settings; see the lines below}"
    elif [ -n "$obstacle" ]; then
      skip "$obstacle"
    elif [ "$mode:$owner" = whole-file:rival ]; then
      skip "another pack has a different file here"
    elif [ -n "$missing" ] && is_withheld; then
      skip "it would take the place of the settings that the project has"
    elif [ -n "$missing" ]; then
      survey_new_file
    else
      case $mode:$owner in
        marker-block:*) survey_block ;;
        *:us) ;;
        seed:*) outcome keep "$(sha256 <"$path")" && skip "you have this file already" ;;
        *:partner) outcome join ;;
        *) skip "a file of yours is in its place" ;;
      esac
    fi
  done <<<"$files"
  path=$manifest
  look_at "$path"
  outcome folders
  [ ! -e AGENTS.override.md ] || note "Codex reads AGENTS.override.md in place of AGENTS.md, so it hides the instructions."
}
