#include "cli/commands.h"

namespace ccgs::cli {

const std::vector<Command>& command_tree() {
  static const std::vector<Command> tree = [] {
    std::vector<Command> commands = {
        {.summary = "Turn Claude Code assets into a Codex plugin, a marketplace and loose project files",
         .examples = {"ccgs-pack install studio-source --into my-game", "ccgs-pack build my-plugin",
                      "ccgs-pack build --help"}}};
    const auto add = [&](const std::string& audience, std::vector<Command> listed) {
      for (Command& command : listed) {
        command.audience = group_name(command).empty() ? audience : "";
        commands.push_back(std::move(command));
      }
    };
    add("For game developers", {install_command(), export_command(), sync_command(), update_command(), status_command(),
                                doctor_command(), sessions_command(), uninstall_command()});
    add("For authors of packs",
        {init_command(), config_command(), lint_command(), test_command(), equiv_command(), build_command()});
    add("For publishers", {keygen_command(), sign_command()});
    add("For publishers", marketplace_commands());
    add("For team leads", {diff_command(), verify_command()});
    add("For team leads", trust_commands());
    add("For everyone", {generate_command()});
    for (Command& command : commands) {
      command.options.push_back({.name = "--json", .help = "Print one JSON object on stdout"});
    }
    return commands;
  }();
  return tree;
}

std::vector<Command> members_of(const Command& group) {
  return items_where(command_tree(), [&](const Command& command) {
    return !command.name.empty() && group_name(command) == group.name;
  });
}

Strings member_words(const Command& group) { return list_of(members_of(group), last_word); }

std::string last_word(const Command& command) { return command.name.substr(command.name.find(' ') + 1); }

std::string group_name(const Command& command) {
  return contains(command.name, " ") ? command.name.substr(0, command.name.find(' ')) : "";
}

std::string full_name(const Command& command) {
  return command.name.empty() ? "ccgs-pack" : "ccgs-pack " + command.name;
}

std::vector<Option> flags_of(const Command& command) {
  std::vector<Option> flags = items_where(command.options, &Option::has_dashes);
  flags.push_back({.name = "--help", .help = "Show the options and examples"});
  if (command.name.empty()) {
    flags.push_back({.name = "--version", .help = "Show the version"});
  }
  return flags;
}

std::vector<Option> positionals_of(const Command& command) {
  return items_where(command.options, std::not_fn(&Option::has_dashes));
}

}  // namespace ccgs::cli
