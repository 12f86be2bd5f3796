#include "cli/command_tree.h"

#include <algorithm>
#include <iterator>

#include "cli/commands.h"

namespace ccgs::cli {
namespace {

/// The commands in the order of `--help`. A group comes before its members.
const std::vector<std::pair<std::string, std::vector<Command (*)()>>> kCommandsByAudience = {
    {"For game developers",
     {install_command, export_command, status_command, doctor_command, sessions_command, uninstall_command}},
    {"For authors of packs", {init_command, config_command, lint_command, test_command, equiv_command, build_command}},
    {"For publishers",
     {keygen_command, sign_command, marketplace_command, marketplace_add_command, marketplace_remove_command,
      marketplace_list_command, marketplace_register_command, marketplace_unregister_command}},
    {"For team leads",
     {diff_command, verify_command, trust_command, trust_add_command, trust_list_command, trust_remove_command}},
    {"For everyone", {generate_command}}};

}  // namespace

const std::vector<Command>& command_tree() {
  static const std::vector<Command> tree = [] {
    std::vector<Command> commands = {
        {.summary = "Turn Claude Code assets into a Codex plugin, a marketplace and loose project files",
         .examples = {"ccgs-pack install studio-source --into my-game", "ccgs-pack build my-plugin",
                      "ccgs-pack build --help"}}};
    for (const auto& [audience, makers] : kCommandsByAudience) {
      for (const auto make : makers) {
        Command& command = commands.emplace_back(make());
        command.audience = group_name(command).empty() ? audience : "";
      }
    }
    for (Command& command : commands) {
      command.options.push_back({.name = "--json", .help = "Print one JSON object on stdout"});
    }
    return commands;
  }();
  return tree;
}

std::vector<Command> members_of(const Command& group) {
  std::vector<Command> members;
  std::ranges::copy_if(command_tree(), std::back_inserter(members), [&](const Command& command) {
    return !command.name.empty() && group_name(command) == group.name;
  });
  return members;
}

std::string last_word(const Command& command) { return command.name.substr(command.name.find(' ') + 1); }

std::string group_name(const Command& command) {
  return contains(command.name, " ") ? command.name.substr(0, command.name.find(' ')) : "";
}

std::string full_name(const Command& command) {
  return command.name.empty() ? "ccgs-pack" : "ccgs-pack " + command.name;
}

std::vector<Option> flags_of(const Command& command) {
  std::vector<Option> flags = command.options;
  std::erase_if(flags, [](const Option& option) { return !option.name.starts_with('-'); });
  flags.push_back({.name = "--help", .help = "Show the options and examples"});
  if (command.name.empty()) {
    flags.push_back({.name = "--version", .help = "Show the version"});
  }
  return flags;
}

std::vector<Option> positionals_of(const Command& command) {
  std::vector<Option> positionals = command.options;
  std::erase_if(positionals, [](const Option& option) { return option.name.starts_with('-'); });
  return positionals;
}

}  // namespace ccgs::cli
