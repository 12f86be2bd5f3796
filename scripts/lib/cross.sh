# shellcheck shell=bash disable=SC2034,SC2154
# Builds the self-contained program for a platform, with zig. For scripts that have sourced common.sh.

platforms=(linux-x64 linux-arm64 darwin-arm64 darwin-x64 win32-x64)
cross=$repo/build/cross
sources=$cross/sources
debian_keys=/usr/share/keyrings/debian-archive-keyring.gpg
host=linux-$([[ $(uname -m) == aarch64 ]] && echo arm64 || echo x64)

# program_for PLATFORM: the path of the built program.
program_for() { echo "$cross/$1/ccgs-pack$([[ $1 != win32-* ]] || echo .exe)"; }

# private_apt FOLDER COMMAND...: apt-get or apt-cache with the lists in FOLDER, so that the system's stay as they are.
private_apt() {
  mkdir -p "$1/lists/partial" "$1/cache"
  "$2" -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$1/lists" \
    -o Dir::Cache="$1/cache" -o APT::Sandbox::User="$(id -un)" "${@:3}" </dev/null
}

# Prints the address and the suite of each of Debian's own package lists on this machine.
debian_suites() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Origin: Debian' 'Identifier: Packages' | uniq
}

# fetch_source PACKAGE: unpacks it into the current folder. A mirror can lack a file that its list names.
fetch_source() {
  local version
  for version in $(private_apt "$sources/apt" apt-cache madison "$1" | cut -d'|' -f2 | sort -ruV); do
    private_apt "$sources/apt" apt-get -qq source "$1=$version" >fetch.log 2>&1 && echo "$version" >version && return 0
    say "warning: the mirror lacks part of $1 $version"
  done
  # apt has checked the hash of what it did fetch.
  tar -xf "$1"_*.orig.tar.?z 2>/dev/null && echo "$version, without Debian's patches" >version
}

provide_sources() {
  local package scratch=$sources/fetching listed=
  for package in "${source_packages[@]}"; do
    [[ ! -f $sources/$package.version ]] || continue
    if [[ -z $listed ]]; then
      mkdir -p "$sources/apt"
      [[ -n $(debian_suites) ]] || as_root apt-get -qq update
      debian_suites | sed "s|.*|deb-src [signed-by=$debian_keys] & main|" >"$sources/apt/sources.list"
      private_apt "$sources/apt" apt-get -qq update >&2
      listed=yes
    fi
    say "Fetching the source of $package"
    rm -rf "$scratch" "${sources:?}/$package"
    mkdir "$scratch"
    (cd "$scratch" && fetch_source "$package") ||
      fail "apt could not fetch the source of $package" "see $scratch/fetch.log; this needs Debian 12"
    mv "$scratch"/*/ "$sources/$package"
    mv "$scratch/version" "$sources/$package.version"
  done
  rm -rf "$scratch"
}

# build_for PLATFORM [TARGET...]: the host's program comes first. It makes the runners and the man page for the others.
build_for() {
  local platform=$1 from_host=()
  shift
  [[ $platform == "$host" ]] || from_host=("-DCCGS_HOST_BUILD=$cross/$host")
  configure "$cross/$platform" --toolchain "$repo/cmake/zig.cmake" "-DCCGS_ZIG=$zig" "-DCCGS_PLATFORM=$platform" \
    "-DCCGS_SOURCES=$sources" -DCCGS_ALL_RUNNERS=ON -DCCGS_WERROR=ON "${from_host[@]}"
  compile "$cross/$platform" "${@:-ccgs-pack}"
}

provide_cross_tools() {
  install_packages "${build_packages[@]}" "${release_packages[@]}"
  provide_zig
  provide_sources
}
