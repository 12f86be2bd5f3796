#include "bundle/launchers.h"

#include <fmt/core.h>

namespace ccgs::bundle {
namespace {

/// A shell command that sets `$d` to the nearest folder upward that holds the file named by `$0`.
constexpr std::string_view kFindUpward = R"(d=$PWD; until [ -e "$d/$0" ] || [ -z "$d" ]; do d=${d%/*}; done)";

/// Sets `$run` to the loose script that `$0` names. Codex takes a linked worktree's hooks from the main checkout, `$m`,
/// so the search starts there. In a repository the outermost copy wins, since the sandbox can write any other.
constexpr std::string_view kFindLooseScript =
    R"(t=$PWD g= s=; until [[ -f $t/.git || -e $t/.git/HEAD || -z $t ]]; do t=${t%/*}; done; )"
    R"([ -f "$t/.git" ] && read -r _ g <"$t/.git"; )"
    R"([[ $g == */.git/worktrees/* ]] && m=$(cd "$t" && cd "${g%/.git/worktrees/*}" && pwd) || m=$t; )"
    R"(d=$m${PWD#"$t"}; while [ "$d" ]; do [ -d "$d/${0%/*}" ] && s=$d; d=${d%/*}; )"
    R"([[ $s && ( -z $t || $d/ != "$m"/* ) ]] && break; done; run=$s/$0)";

/// Runs `$run` whatever its line ends. A sound script exits. After a damaged one, only a call is refused, since a
/// block on Stop would repeat without end. The event is the sixth or the seventh argument.
constexpr std::string_view kRunScript =
    R"(printf -v c "\r"; [ -r "$run" ] && s=$(<"$run") && eval "${s//$c}"; )"
    R"(m="The hook scripts in ${0%/*} are missing or damaged. Install or export the pack $2 again."; )"
    R"([[ $6$7 == *PreToolUse* ]] && echo "$m" >&2 && exit 2; echo "{\"systemMessage\":\"$m\"}")";

}  // namespace

std::string hook_launcher(Layout layout, const std::string& folder) {
  // Codex starts a hook in the session's folder, through the user's own shell. It would paste a path over
  // `${PLUGIN_ROOT}` unquoted, so bash reads the variable instead.
  return layout == Layout::plugin
             ? fmt::format("bash -c 'run=$PLUGIN_ROOT/$0; {}' hooks/{}/run.sh", kRunScript, folder)
             : fmt::format("bash -c '{}; {}' {}/{}/run.sh", kFindLooseScript, kRunScript, kLooseHooks, folder);
}

std::string earlier_hook_launcher(Layout layout, const std::string& folder) {
  return layout == Layout::plugin
             ? fmt::format(R"(bash -c '. "$PLUGIN_ROOT/$0"' hooks/{}/run.sh)", folder)
             : fmt::format(R"(bash -c '{}; . "$d/$0"' {}/{}/run.sh)", kFindUpward, kLooseHooks, folder);
}

std::string project_server_launcher(const std::string& pack) {
  return fmt::format(R"({}; cd "${{d:-.}}"; export CLAUDE_PROJECT_DIR=$PWD CLAUDE_PLUGIN_ROOT=$PWD/{}; )", kFindUpward,
                     loose_plugin_root(pack).str());
}

}  // namespace ccgs::bundle
