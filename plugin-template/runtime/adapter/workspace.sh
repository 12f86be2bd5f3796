# shellcheck shell=bash disable=SC2154,SC2317
# A hook runs outside the sandbox, in a folder that the sandbox writes. This keeps its tools from loading code there.

drop_workspace_from_path() {
  local rest=$PATH: entry dir kept=''
  while [ -n "$rest" ]; do
    entry=${rest%%:*} rest=${rest#*:}
    [[ $entry == /* ]] || continue
    dir=$entry
    while [ -n "$dir" ] && ! [ "$dir" -ef "${root:-$PWD}" ] && ! [ "$dir" -ef "$home" ]; do dir=${dir%/*}; done
    # A session in the home folder can write the shell's start-up files anyway, and the user's tools are there.
    if [ -z "$dir" ] || [ "$dir" -ef "$HOME" ]; then kept+=:$entry; fi
  done
  PATH=${kept#:}
  PATH=${PATH:-/usr/bin:/bin}
}

distrust_workspace() {
  local setting count=${GIT_CONFIG_COUNT:-0}
  # The sandbox protects only the project's own .git. It can write a bare repository, and a submodule's config.
  for setting in safe.bareRepository=explicit core.fsmonitor=false diff.ignoreSubmodules=dirty; do
    export "GIT_CONFIG_KEY_$count=${setting%=*}" "GIT_CONFIG_VALUE_$count=${setting#*=}"
    export GIT_CONFIG_COUNT=$((++count))
  done
  # Git before 2.38 does not know the first of those settings.
  [ -e .git ] || [ ! -f HEAD ] || export GIT_DIR=$root/.git
  if type -P git >/dev/null; then
    # .gitmodules overrules the last one. These two commands also run a git hook, from where core.hooksPath says.
    git() {
      local at=1
      while [[ ${!at-} == -* ]]; do
        case ${!at} in -C | -c) at=$((at + 2)) ;; *) at=$((at + 1)) ;; esac
      done
      case ${!at-} in
        diff | status) command git -c core.hooksPath=/dev/null "${@:1:at}" --ignore-submodules=dirty "${@:at+1}" ;;
        *) command git "$@" ;;
      esac
    }
    export -f git
  fi
  export PYTHONPATH=$adapter/python${PYTHONPATH:+:$PYTHONPATH}
}
