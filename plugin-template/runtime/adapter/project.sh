# shellcheck shell=bash disable=SC2154,SC2016
# Finds the project, and gives the hook the folder and variables that Claude Code would.

# Sets `top` to the top of the repository, if any, and `main` to that of its main checkout. The launcher does the same.
find_checkout() {
  local link=''
  top=$PWD
  until [ -f "$top/.git" ] || [ -e "$top/.git/HEAD" ] || [ -z "$top" ]; do top=${top%/*}; done
  main=$top
  [ ! -f "$top/.git" ] || read -r _ link <"$top/.git"
  [[ $link != */.git/worktrees/* ]] || main=$(cd "$top" && cd "${link%/.git/worktrees/*}" 2>/dev/null && pwd) || main=$top
}

# In a repository the outermost set-up counts, because the sandbox can write one into any subfolder.
find_plugin_project() {
  local dir=$PWD twin is_above=''
  while :; do
    twin=$main${dir#"$top"}
    [ -z "$is_above" ] || twin=$dir
    # Codex loads no loose hooks from above the repository, so a copy up there cannot run twice.
    [ -z "$is_above$root" ] && [ -f "$twin/.codex/manifest/$pack.loose.json" ] && return 1
    [ -f "$twin/.codex/manifest/$pack.plugin.json" ] || twin=$dir
    [ ! -f "$twin/.codex/manifest/$pack.plugin.json" ] || root=${dir:-/} home=${twin:-/}
    [ "$dir" != "$top" ] || is_above=1
    [[ $dir == */* && (-z $root || (-n $top && -z $is_above)) ]] || break
    dir=${dir%/*}
  done
  [ -z "$root" ] || return 0
  root=${top:-$PWD} home=${top:-$PWD}
  [ -z "$needs_setup" ]
}

# A project inside the project is the user's own if git tracks its manifest, since the sandbox cannot write the index.
prefer_inner_project() {
  local dir=$PWD manifest
  while [[ -n $top && $dir == "$root"/* ]]; do
    manifest=$dir/.codex/manifest/$pack.$layout.json
    if [ -f "$manifest" ] && git -C "$top" --literal-pathspecs ls-files --error-unmatch "$manifest" >/dev/null 2>&1; then
      root=$dir home=$dir
    fi
    dir=${dir%/*}
  done
}

# Sets `root`, and `home` to the folder whose .codex/ holds the pack: for a linked worktree that is in the main
# checkout, where Codex gets hooks.json. Fails where the hook must stay silent.
find_project() {
  local top main is_silent=''
  root='' home=''
  find_checkout
  if [ "$layout" = loose ]; then
    home=${adapter%/.codex/hooks/*}
    root=${home:-/}
    [[ $home/ == "$top"/* || $home/ != "$main"/* ]] || root=$top${home#"$main"}
  else
    find_plugin_project || is_silent=1
  fi
  drop_workspace_from_path
  [ -z "$is_silent" ] || return 1
  prefer_inner_project
}

# The command names its scripts from the project's root, which in a linked worktree may lack them.
use_scripts_of_home() {
  local scripts='(\.codex/(hooks|packs)|\.agents/skills)/'
  export PACK_HOME=$home
  hook_command=$(sed -E -e 's#[$]CLAUDE_PROJECT_DIR("?/'"$scripts"')#$PACK_HOME\1#g' \
    -e 's#(^|[ ;&|(])(\./)?('"$scripts"')#\1"$PACK_HOME"/\3#g' \
    -e 's#(^| )"(\./)?('"$scripts"')#\1"$PACK_HOME/\3#g' <<<"$hook_command")
}

enter_project() {
  cd "$root" 2>/dev/null || give_up "it cannot enter $root. Check that folder's permissions."
  root=$PWD
  if [ "${home:-/}" -ef "$root" ]; then home=$root; else use_scripts_of_home; fi
  local data=${XDG_DATA_HOME:-$HOME/.local/share}/ccgs-pack/plugin-data/$pack
  if [ "$layout" = plugin ]; then
    CLAUDE_PLUGIN_ROOT=${PLUGIN_ROOT:-${adapter%/*/*}}
    PACK_HOOKS_DIR=$CLAUDE_PLUGIN_ROOT/hooks
    CLAUDE_PLUGIN_DATA=${PLUGIN_DATA:-$data}
  else
    CLAUDE_PLUGIN_ROOT=$home/.codex/packs/$pack
    PACK_HOOKS_DIR=$home/.codex/hooks
    CLAUDE_PLUGIN_DATA=$data
  fi
  # Most hooks never use this folder, so a read-only home is left for those that do to report.
  [ -d "$CLAUDE_PLUGIN_DATA" ] || (umask 077 && mkdir -p "$CLAUDE_PLUGIN_DATA") 2>/dev/null
  # One new file in a plugin's folder, such as Python's __pycache__, costs all its hooks their approval.
  export CLAUDE_PROJECT_DIR=$root CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA PACK_HOOKS_DIR PYTHONDONTWRITEBYTECODE=1
}
