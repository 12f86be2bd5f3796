# shellcheck shell=bash disable=SC2154
# Says when the project's .claude/ differs from what the pack was made of. It only reads.

# The same files as claude/source_sums.cpp lists, in sha256sum's format.
current_sums() {
  local -a sum=(sha256sum)
  command -v sha256sum >/dev/null || sum=(shasum -a 256)
  find -L .claude \( -name '.?*' ! -name .claude -o -name '*.local.*' -o -name __pycache__ -o -name node_modules \
    -o -path '.claude/agent-memory*' -o -path .claude/worktrees -o -path .claude/logs -o -name '*.env' \) \
    -prune -o -type f -exec "${sum[@]}" {} + 2>/dev/null
}

# A pack leaves these out, so they are not new to it.
ignored_files() {
  GIT_ALLOW_PROTOCOL=none git -c core.fsmonitor=false -c core.quotePath=false \
    ls-files --others --ignored --exclude-standard .claude 2>/dev/null | sed 's/^/ignored /'
}

notice_changes() {
  local changed
  # A project that only received the pack has no source of it to compare.
  [ -d .claude ] || return 0
  changed=$({ ignored_files; current_sums; } | awk '
    /^ignored / { ignored[substr($0, 9)]; next }
    /^(#|\\)/ { next }
    { sub(/\r$/, ""); path = substr($0, 67) }
    listed { was[path] = $1; next }
    path in was { shared = 1 }
    { now[path] = $1 }
    END {
      if (!shared) exit
      for (path in was) if (!(path in ignored)) is_public = 1
      if (is_public) for (path in ignored) if (!(path in was)) delete now[path]
      for (path in now) if (!(path in was)) print path " (new)"; else if (was[path] "" != now[path] "") print path
      for (path in was) if (!(path in now)) print path " (removed)"
    }' listed=1 "$guard/source.sums" listed=0 - | LC_ALL=C sort |
    awk 'NR <= 5 { printf "%s%s", (NR > 1 ? ", " : ""), $0 } END { if (NR > 5) printf " and %d more", NR - 5 }')
  [ -n "$changed" ] || return 0
  changed="The Claude Code source has changed since the pack $pack was made from it: $changed. Codex uses the earlier \
version until the user runs \`ccgs-pack install . --into .\` in the project's top folder, with \`export\` in place of \
\`install\` for loose files. If the pack came from elsewhere, that source goes in place of the first dot."
  append for_user "$changed"
  advise "$changed"
}

[ -f "$guard/source.sums" ] && notice_changes && reply
