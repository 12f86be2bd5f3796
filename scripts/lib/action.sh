#!/usr/bin/env bash
# What action.yml runs. Its inputs come as variables, so that none is read as code.
set -euo pipefail

# Sets PROGRAM to the released program of this action's own version.
download_program() {
  local version system name archive folder=$RUNNER_TEMP/ccgs-pack
  version=$(sed -n 's/^project(ccgs-pack VERSION \([0-9.]*\) .*/\1/p' "$GITHUB_ACTION_PATH/CMakeLists.txt")
  case $RUNNER_OS in
    Windows) system=win32-x64 ;;
    macOS) system=darwin-$RUNNER_ARCH ;;
    *) system=linux-$RUNNER_ARCH ;;
  esac
  name=ccgs-pack-$version-$(tr '[:upper:]' '[:lower:]' <<<"$system")
  archive=$name.$([[ $RUNNER_OS == Windows ]] && echo zip || echo tar.gz)
  gh release download "v$version" --repo "$ACTION_REPOSITORY" --dir "$folder" --clobber \
    --pattern "$archive" --pattern SHA256SUMS
  (
    cd "$folder"
    if command -v sha256sum >/dev/null; then check=(sha256sum); else check=(shasum -a 256); fi
    grep -F "  $archive" SHA256SUMS | "${check[@]}" -c -
    if [[ $archive == *.zip ]]; then unzip -qo "$archive"; else tar -xzf "$archive"; fi
  )
  PROGRAM=$folder/$name/bin/ccgs-pack
}

[[ -n $PROGRAM ]] || download_program
lint=(lint) build=(build --check "--out=$OUT" "--format=$FORMAT")
[[ $STRICT != true ]] || { lint+=(--strict) && build+=(--strict); }
[[ -z $SARIF ]] || lint+=("--sarif=$SARIF")

# The build is checked first, since the SARIF file could lie in the source. Both run, whatever the first finds.
status=0
[[ -z $OUT ]] || "$PROGRAM" "${build[@]}" -- "$SOURCE" || status=$?
"$PROGRAM" "${lint[@]}" -- "$SOURCE" || status=$?
exit "$status"
