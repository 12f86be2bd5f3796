#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pack.h"

/// What Claude Code gives a plugin: its options, its data folder, and the names of its servers' tools.
namespace ccgs::model {

/// Starts the name of each variable that holds an option.
inline constexpr std::string_view kOptionPrefix = "CLAUDE_PLUGIN_OPTION_";
/// Starts each use of an option in a text or a command.
inline constexpr std::string_view kOptionOpening = "${user_config.";

struct OptionUse {
  std::string key;
  std::size_t end = 0;
};

/// The `${user_config.KEY}` that starts at `offset`, if one does.
[[nodiscard]] std::optional<OptionUse> option_at(std::string_view text, std::size_t offset);
/// The variable of the environment that holds the option `key`.
[[nodiscard]] std::string option_variable(std::string_view key);

/// Whether a server uses `CLAUDE_PLUGIN_DATA`, or both a hook and a skill or agent do.
[[nodiscard]] bool needs_shared_data(const Pack& pack);
/// The shared data folder as a shell spells it. Hooks run code from it, so it lies where the sandbox cannot write.
[[nodiscard]] std::string shared_data_folder(std::string_view pack);

/// Codex's name for the tool, or the server, that Claude Code calls `name`. Any other name stays, as does one from
/// another plugin, in which nothing marks the server's part.
[[nodiscard]] std::string codex_tool_name(std::string_view name, const std::vector<McpServer>& servers);

}  // namespace ccgs::model
