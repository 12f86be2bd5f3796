#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "bundle/hook_call.h"
#include "util/json.h"

/// The command lines with which Codex starts a pack's hooks and servers, written and read side by side.
namespace ccgs::bundle {

[[nodiscard]] std::string hook_command(const HookCall& call, Layout layout);
[[nodiscard]] HookCall read_hook_command(const std::string& command, Layout layout);

/// One handler in a hooks file.
struct EmittedHook {
  std::string event;
  std::string position;  // Codex keys the hook's approval with it
  Json matcher;          // Codex's own; null for none
  Json handler;
  HookCall call;
};

/// Throws a `Json::exception` if `document` is no hooks file.
[[nodiscard]] std::vector<EmittedHook> read_hooks(const Json& document, Layout layout);

/// The start of the script of a server that Codex starts in the plugin's folder.
inline constexpr std::string_view kPluginServerLauncher = "export CLAUDE_PLUGIN_ROOT=$PWD CLAUDE_PROJECT_DIR=$PWD; ";
/// The start of any other server's script. It moves to the project, which it knows by the file that `$0` names.
[[nodiscard]] std::string project_server_launcher(const std::string& pack);
/// The program and arguments that run a server's `script` in bash, with `descriptor` as its `$0`.
[[nodiscard]] Strings server_words(const std::string& script, const std::string& descriptor);
/// The command line of a server's table, without the shell that we put in front. Throws a `Json::exception`.
[[nodiscard]] std::string read_server_command(const Json& server, const std::string& pack, Layout layout);

}  // namespace ccgs::bundle
