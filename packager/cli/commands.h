#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace ccgs::cli {

Command build_command();
Command install_command();
Command export_command();
Command sync_command();
Command update_command();
Command uninstall_command();
Command status_command();
Command sessions_command();
Command doctor_command();
std::vector<Command> marketplace_commands();
Command lint_command();
Command test_command();
Command equiv_command();
Command diff_command();
Command init_command();
Command config_command();
Command keygen_command();
Command sign_command();
Command verify_command();
std::vector<Command> trust_commands();
Command generate_command();

// The commands form a tree, whose root is the program itself and has an empty name.

/// The root, then every command in the order of `--help`, a group before its members. Each has `--json`.
[[nodiscard]] const std::vector<Command>& command_tree();
/// The commands directly under the root or a group; none for any other command.
[[nodiscard]] std::vector<Command> members_of(const Command& group);
[[nodiscard]] Strings member_words(const Command& group);

/// The two parts of a name: "add" and "marketplace", for "marketplace add".
[[nodiscard]] std::string last_word(const Command& command);
[[nodiscard]] std::string group_name(const Command& command);
/// The command as it is typed: "ccgs-pack marketplace add".
[[nodiscard]] std::string full_name(const Command& command);

/// The options that start with dashes, and those that the parser adds.
[[nodiscard]] std::vector<Option> flags_of(const Command& command);
[[nodiscard]] std::vector<Option> positionals_of(const Command& command);

}  // namespace ccgs::cli
