#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

/// The commands as a tree, whose root is the program itself and has an empty name.
namespace ccgs::cli {

/// The root, then every command in the order of `--help`. Each has `--json`.
[[nodiscard]] const std::vector<Command>& command_tree();
/// The commands directly under the root or a group; none for any other command.
[[nodiscard]] std::vector<Command> members_of(const Command& group);

/// The two parts of a name: "add" and "marketplace", for "marketplace add".
[[nodiscard]] std::string last_word(const Command& command);
[[nodiscard]] std::string group_name(const Command& command);
/// The command as it is typed: "ccgs-pack marketplace add".
[[nodiscard]] std::string full_name(const Command& command);

/// The options that start with dashes, and those that the parser adds.
[[nodiscard]] std::vector<Option> flags_of(const Command& command);
[[nodiscard]] std::vector<Option> positionals_of(const Command& command);

}  // namespace ccgs::cli
