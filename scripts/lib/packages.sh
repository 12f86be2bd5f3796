# shellcheck shell=bash disable=SC2034
# Debian packages. COMMAND=PACKAGE is satisfied by that command on PATH, wherever it came from.

build_packages=(
  cmake=cmake
  'g++=g++'
  git=git
  ninja=ninja-build
  pkg-config=pkg-config
  libarchive-dev
  libcli11-dev
  libcpp-httplib-dev
  libdeflate-dev
  libfmt-dev
  libkainjow-mustache-dev
  libmd4c-dev
  libssl-dev
  libtomlplusplus-dev
  libutf8proc-dev
  libyaml-dev
  nlohmann-json3-dev
)

# For the unit tests and the fuzzers.
sanitizer_packages=(
  'clang++-19=clang-19'
  libclang-rt-19-dev
  libgmock-dev
  libgtest-dev
)

# The linter reads the unit tests, so it needs their headers.
lint_packages=(
  clang-format-19=clang-format-19
  clang-tidy-19=clang-tidy-19
  shellcheck=shellcheck
  libgmock-dev
  libgtest-dev
  python3
  python3-mypy
)

test_packages=(
  chromium=chromium
  curl=curl
  dpkg-shlibdeps=dpkg-dev
  file=file
  fish=fish
  gh=gh
  godot3=godot3
  godot3-server=godot3-server
  jq=jq
  minisign=minisign
  node=nodejs
  npm=npm
  ps=procps
  strace=strace
  unzip=unzip
  xauth=xauth
  xvfb-run=xvfb
  zsh=zsh
  zstd=zstd
  bash-completion
  ca-certificates
  libgl1-mesa-dri
  man-db
  python3-pytest
  python3-pytest-xdist
  python3-yaml
  time
)

# For scripts/release.
release_packages=(
  dpkg-source=dpkg-dev
  jq=jq
  make=make
  perl=perl
  zip=zip
)

# For scripts/test-platforms.
platform_test_packages=(
  node=nodejs
  npm=npm
  patchelf=patchelf
  qemu-aarch64=qemu-user
  unzip=unzip
  gcc-mingw-w64-x86-64-posix
  googletest
  python3-pytest
)

# Debian's source packages of the libraries that a release compiles in.
source_packages=(cpp-httplib libarchive libdeflate libyaml libzstd md4c openssl utf8proc zlib)

actionlint_version=1.7
codex_version=0.177.3
ruff_version=0.16
zig_version=0.15.2
