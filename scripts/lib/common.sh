# shellcheck shell=bash
# Set-up shared by the scripts. It prints only to stderr and reads no stdin: both belong to the program that runs next.

repo=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)
tools=$repo/.tools
sanitized=$repo/build/sanitize
# shellcheck source=scripts/lib/packages.sh
source "$repo/scripts/lib/packages.sh"

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

fail() {
  say "error: $1"
  say "  hint: $2"
  exit 1
}

# timed NAME COMMAND...: runs it, and prints how long it took. Under `set -e` a failure ends the script first.
timed() {
  local name=$1 start=$SECONDS status
  shift
  "$@"
  status=$?
  say_time "$name" $((SECONDS - start))
  return "$status"
}

# say_time NAME SECONDS
say_time() { printf 'time %2d:%02d  %s\n' $(($2 / 60)) $(($2 % 60)) "$1" >&2; }

# Debian's Python modules are visible only to Debian's Python, which need not be the first on PATH.
system_python() {
  if have dpkg-query; then /usr/bin/python3 "$@"; else python3 "$@"; fi
}

# Prints the packages, among entries of packages.sh, that this machine lacks.
missing_packages() {
  local entry installed
  installed=$(dpkg-query --show --showformat='<${Package} ${db:Status-Status}>' "${@#*=}" 2>/dev/null || true)
  for entry; do
    case $entry in
      *=*) have "${entry%=*}" || printf '%s ' "${entry#*=}" ;;
      *) [[ $installed == *"<$entry installed>"* ]] || printf '%s ' "$entry" ;;
    esac
  done
}

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

install_packages() {
  local missing names
  missing=$(missing_packages "$@")
  [[ -n $missing ]] || return 0
  missing=${missing% }
  if ! have apt-get; then
    # Libraries cannot be looked up here, so CMake has the last word.
    say "note: this machine has no apt. If the next step fails, install its equivalents of: $missing"
    return 0
  fi
  say "Installing $missing"
  if [[ $EUID -ne 0 ]] && ! { have sudo && sudo true </dev/null; }; then
    fail "packages are missing, and installing them takes root or sudo" \
      "as root, run: apt-get update && apt-get install $missing"
  fi
  local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  read -ra names <<<"$missing"
  "${apt[@]}" update </dev/null >&2 || say "warning: apt-get update failed; trying the package lists already here"
  "${apt[@]}" install --yes --no-install-recommends "${names[@]}" </dev/null >&2 ||
    fail "apt could not install: $missing" "see its message above; the names are those of Debian 12"
}

# configure FOLDER [-DNAME=VALUE...]
configure() {
  local folder=$1 output
  shift
  have cmake || fail "cmake is missing" "install CMake 3.22 or later"
  output=$(CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$repo" -B "$folder" "$@" 2>&1 </dev/null) || {
    say "$output"
    fail "CMake could not configure $folder" "install what it names; if the repository has moved, delete that folder"
  }
}

# compile FOLDER TARGET...: silent when there is nothing to do.
compile() {
  local line jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}
  cmake --build "$1" --parallel "$jobs" --target "${@:2}" </dev/null 2>&1 |
    while IFS= read -r line; do
      [[ $line == *'Re-checking globbed directories'* || $line == 'ninja: no work to do.' ]] || say "$line"
    done
}

# compile_sanitized TARGET...: the unit tests and the fuzzers share this folder.
compile_sanitized() {
  CXX=clang++-19 configure "$sanitized" -DCMAKE_BUILD_TYPE=Sanitize -DCCGS_SANITIZE=ON -DCCGS_TESTS=ON
  compile "$sanitized" "$@"
}

fuzz_targets() { basename --suffix=.cpp -- "$repo"/tests/fuzz/*.cpp; }

# Exports CODEX_BIN: the caller's, else the pinned release in .tools.
provide_codex() {
  [[ -z ${CODEX_BIN:-} ]] || return 0
  local folder=$tools/codex
  export CODEX_BIN=$folder/node_modules/.bin/codex
  [[ $(CODEX_HOME=$folder "$CODEX_BIN" --version 2>/dev/null) != *" $codex_version" ]] || return 0
  say "Installing Codex $codex_version into .tools"
  rm -rf "$folder"
  mkdir -p "$folder"
  npm install --prefix "$folder" --no-audit --no-fund --no-update-notifier "@openai/codex@$codex_version" </dev/null >&2 ||
    fail "npm could not install Codex" "install @openai/codex@$codex_version yourself and set CODEX_BIN to its path"
}

# conda_create FOLDER ARGUMENTS...: makes FOLDER anew, with packages from conda-forge, or returns 1.
conda_create() {
  local installer
  for installer in micromamba mamba conda; do
    have "$installer" || continue
    say "Installing ${*:2} into .tools with $installer"
    rm -rf "${1:?}"
    "$installer" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" \
      </dev/null >&2 && hash -r && return 0
  done
  return 1
}

# provide_from_conda PROGRAM PACKAGE: makes sure of .tools/PROGRAM/bin/PROGRAM, or returns 1.
provide_from_conda() { [[ -x $tools/$1/bin/$1 ]] || conda_create "$tools/$1" "$2"; }

# Puts ruff on PATH, or returns 1.
provide_ruff() {
  PATH=$tools/ruff/bin:$PATH
  ruff --version &>/dev/null || provide_from_conda ruff "ruff=$ruff_version"
}

get_conda="install micromamba, mamba or conda, so that it can come from conda-forge"
zig=$tools/zig/bin/zig
provide_zig() { provide_from_conda zig "zig=$zig_version" || fail "$zig is missing" "$get_conda"; }

# Exports PWSH_BIN, if PowerShell can be had. The tests of the command for Windows skip without it.
provide_powershell() {
  [[ -z ${PWSH_BIN:-} ]] || return 0
  if provide_from_conda pwsh powershell; then export PWSH_BIN=$tools/pwsh/bin/pwsh; fi
}
