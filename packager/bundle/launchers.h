#pragma once

#include <string>

#include "bundle/layout.h"

namespace ccgs::bundle {

/// The shell text that goes before a pack's own commands. Comparisons of emitted files know it by these functions too.

/// The start of a command that runs `run.sh` in `folder`, which lies among the pack's hooks.
[[nodiscard]] std::string hook_launcher(Layout layout, const std::string& folder);
/// The same in packs of earlier releases, which `diff` compares with newer ones.
[[nodiscard]] std::string earlier_hook_launcher(Layout layout, const std::string& folder);

/// The start of the script of a server that Codex starts in the plugin's folder.
inline constexpr std::string_view kPluginServerLauncher = "export CLAUDE_PLUGIN_ROOT=$PWD CLAUDE_PROJECT_DIR=$PWD; ";
/// The same for any other. It moves to the project, which it knows by the file that `$0` names.
[[nodiscard]] std::string project_server_launcher(const std::string& pack);

}  // namespace ccgs::bundle
