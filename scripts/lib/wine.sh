# shellcheck shell=bash disable=SC2154
# What the tests need to run Windows programs here. For scripts that have sourced common.sh and cross.sh.

wine_home=$tools/wine

# Debian 13's Wine 10, with its own C library. Under Debian 12's Wine 8, one hook in four hangs.
unpack_wine() {
  local apt=$wine_home/apt root=$wine_home/root mirror package program
  local libraries=$root/usr/lib/x86_64-linux-gnu programs=$root/usr/lib/wine
  mkdir -p "$apt"
  mirror=$(debian_suites | awk '!/security/ { print $1; exit }')
  echo "deb [signed-by=$debian_keys] $mirror trixie main" >"$apt/sources.list"
  private_apt "$apt" apt-get -qq update >&2
  (cd "$apt" && private_apt "$apt" apt-get -qq download {wine,wine64,libwine,libc6,libunwind8,libz-mingw-w64}/trixie)
  for package in "$apt"/*.deb; do dpkg-deb --extract "$package" "$root"; done
  for program in wine64 wineserver64; do
    patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath --set-rpath "$libraries" "$programs/$program"
  done
  ln -sf wineserver64 "$programs/wineserver"
  ln -sfn . "$root/usr/share/wine/wine"
  cp "$root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$libraries/wine/x86_64-windows/"
  rm -r "$apt"
}

make_wine_prefix() {
  local system=$wine_home/prefix/drive_c/windows/system32 programs=$wine_home/root/usr/lib/wine
  export WINEPREFIX=$wine_home/prefix WINEDEBUG=-all
  mkdir -p "$system"
  cp "$wine_home/root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$system/"
  WINEDLLOVERRIDES='mscoree,mshtml=' "$programs/wine64" wineboot --init >&2
  "$programs/wine64" reg add 'HKCU\Software\Wine\DllOverrides' /v bcryptprimitives /d native /f >/dev/null
  "$programs/wineserver" --wait
  x86_64-w64-mingw32-gcc-posix -shared -O1 -o "$system/bcryptprimitives.dll" "$repo/tests/platforms/wine_unlock.c"
}

# No registry has Git for Windows, but git's own source builds for it. This one has no bash, and no network.
build_windows_git() {
  local folder=$wine_home/git-source header
  if [[ ! -f $folder/version ]]; then
    mkdir -p "$folder"
    (cd "$folder" && fetch_source git)
  fi
  for header in NTSecAPI.h Psapi.h tlHelp32.h; do echo "#include <${header,,}>" >"$folder/$header"; done
  make --silent -C "$folder"/git-*/ --jobs="$(nproc)" git.exe uname_S=MINGW uname_R=3 MSYSTEM=MINGW64 \
    CC=x86_64-w64-mingw32-gcc-posix AR=x86_64-w64-mingw32-ar RC="x86_64-w64-mingw32-windres -O coff" \
    CFLAGS="-w -I$folder -I$sources/zlib" LDFLAGS="-static -L$cross/win32-x64" EXTLIBS="-lzlib -lws2_32 -lntdll" \
    NO_CURL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 NO_OPENSSL=1 USE_LIBPCRE= >&2
  mkdir -p "$wine_home/git/cmd"
  cp "$folder"/git-*/git.exe "$wine_home/git/cmd/"
  rm -r "$folder"
}

unpack_windows_codex() {
  mkdir -p "$wine_home/codex"
  (cd "$wine_home/codex" && npm pack --silent "@openai/codex@$codex_version-win32-x64" >/dev/null && tar -xf ./*.tgz && rm ./*.tgz)
}

install_windows_programs() {
  conda_create "$wine_home/programs" --platform win-64 powershell nodejs m2-bash ||
    fail "PowerShell, Node and bash for Windows are missing" "install micromamba, mamba or conda"
}

# Exports CCGS_WINE, the folder with all of these.
provide_wine() {
  local step
  export CCGS_WINE=$wine_home
  mkdir -p "$wine_home"
  for step in unpack_wine make_wine_prefix unpack_windows_codex install_windows_programs build_windows_git; do
    [[ ! -e $wine_home/done-$step ]] || continue
    timed "${step//_/ }" "$step"
    touch "$wine_home/done-$step"
  done
}
