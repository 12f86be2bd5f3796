# shellcheck shell=bash disable=SC2154
# Prepares every file in a work folder and renames it into place, so that none is ever half written.

cannot_write() {
  printf "Set-up may not write to %s. Codex's sandbox keeps .codex and .agents read-only.\n" "$1" >&2
  printf 'Run this outside the sandbox, as a user who may write there:\n\n  bash %s %s\n' \
    "$(quoted "$scripts/setup.sh")" "$(quoted "$root")" >&2
  exit 2
}

quoted() { jq -nr --arg word "$1" '$word | @sh'; }

# Sets `unit` to what one rename puts in place for a path, and `folder` to where it goes.
find_unit() {
  look_at "$1"
  unit=${missing:-$1} folder=./${missing:-$1}
  folder=${folder%/*}
}

check_writable() {
  local path
  [ -w . ] || cannot_write "$root"
  while IFS= read -r path; do
    find_unit "$path"
    [ -w "$folder" ] || cannot_write "$root${folder#.}"
  done <<<"$created$appended$manifest"
}

# Prints FILE and then BLOCK as a paragraph, with the file's line ends, and with a final one only if it had one.
with_block() {
  local text block end=$'\n' gap
  IFS= read -r -d '' text <"$1" || true
  IFS= read -r -d '' block <"$2" || true
  printf '%s' "$text"
  text=${text#$'\xef\xbb\xbf'}
  if IFS= read -r gap <"$1" && [[ $gap == *$'\r' ]]; then
    end=$'\r\n'
    block=$(awk '{ printf "%s\r\n", $0 }' <"$2")$'\n'
  fi
  case $text in
    '') gap='' ;;
    *$'\n') gap=$end ;;
    *$'\r') gap=$'\r\n'$end block=${block%"$end"} ;;
    *) gap=$end$end block=${block%"$end"} ;;
  esac
  printf '%s' "$gap$block"
}

# Copies the listed files from one folder into another.
copy_listed() {
  mkdir -p "$2"
  sed 's|^|./|' | tr '\n' '\0' | (cd "$1" && tar -cf - --format=pax --no-xattrs --null -T -) | (cd "$2" && tar -xmof -)
}

print_merge_base() {
  local path texts=()
  while IFS= read -r path; do
    texts+=(--rawfile "$path" "$work/pack/$path")
  done <<<"$(ask base)"
  jq -nc "${texts[@]}" '{format: 2}, ($ARGS.named | to_entries[] | {path: .key, text: .value})'
}

stage() {
  local path rules
  export COPYFILE_DISABLE=1 # or macOS adds ._ files to an archive
  rm -rf .ccgs-pack-setup.??????
  work=$(mktemp -d "$root/.ccgs-pack-setup.XXXXXX" 2>/dev/null) || cannot_write "$root"
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  echo '*' >"$work/.gitignore"

  cp -R "$payload" "$work/pack"
  chmod -R u+w "$work/pack"
  ask executables | (cd "$work/pack" && xargs -0 chmod +x .) # `.` keeps the list from being empty
  rules=$(ask renamed-rules)
  [ -z "$rules" ] || mv "$work/pack/.codex/rules/settings.rules" "$work/pack/$rules"

  mkdir -p "$work/record/.codex/manifest" "$work/blocks"
  ask manifest >"$work/record/$manifest"
  echo >>"$work/record/$manifest"
  while IFS= read -r path; do
    mkdir -p "$(dirname "$work/pack/$path")"
    ask git-rules "$path" >"$work/pack/$path"
  done <<<"$(ask git-files)"
  print_merge_base >"$work/record/$base"

  while IFS= read -r path; do
    [ -z "$path" ] || ask text "$path" >"$work/pack/$path"
  done <<<"$(ask entries)"
  while IFS= read -r path; do
    [ -n "$path" ] || continue
    mkdir -p "$(dirname "$work/blocks/$path")"
    cp -p "./$path" "$work/blocks/$path"
    with_block "$path" "$work/pack/$path" >"$work/blocks/$path"
  done <<<"$appended"
  created=$(printf '%s' "$created" | grep -Fxv "$descriptor" || true)
  [ -z "$created" ] || copy_listed "$work/pack" "$work/new" <<<"$created"
}

# TREE FLAG: moves the listed files into the project. A new folder moves whole, and neighbours move together.
place() {
  local path last='' into='' batch=()
  while IFS= read -r path; do
    [ -n "$path" ] || continue
    find_unit "$path"
    [ -z "$obstacle" ] || refuse "$obstacle now. Run it again."
    [ "$unit" != "$last" ] || continue
    if [ "$folder" != "$into" ] && [ -n "$into" ]; then
      mv "$2" "${batch[@]}" "$into/" || cannot_write "$root${into#.}"
      batch=()
    fi
    batch+=("$work/$1/$unit") into=$folder last=$unit
  done
  [ -z "$into" ] || mv "$2" "${batch[@]}" "$into/" || cannot_write "$root${into#.}"
}

# The record goes first, so that the next run knows which files are the pack's. The descriptor, by which skills and
# hooks tell that the project is set up, goes last.
commit() {
  if [ -e "$base" ] && [ -n "$(ask layout)" ]; then
    place record -f <<<"$manifest"
  else
    place record -f <<<"$manifest"$'\n'"$base"
  fi
  place new -n <<<"$created"
  place blocks -f <<<"$appended"
  [ -e "$descriptor" ] || place pack -n <<<"$descriptor"
}
