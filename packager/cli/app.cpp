// The only file that includes CLI11, which is slow to compile.
#include "cli/app.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/command_tree.h"
#include "cli/mistakes.h"
#include "cli/output.h"
#include "os/environment.h"
#include "util/parallel.h"

namespace ccgs::cli {
namespace {

CLI::Option* add_option(CLI::App& parser, const Option& option, const std::string& name) {
  if (name.starts_with('-') && option.value_name.empty()) {
    return parser.add_flag(name)->description(option.help)->disable_flag_override();
  }
  CLI::Option* added = parser.add_option(name)->description(option.help)->type_name(option.value_name);
  added->required(option.required);
  if (option.many) {
    added->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args()->take_all();
  } else if (option.repeats) {
    added->take_all();
  }
  return added;
}

/// By the command's name.
std::map<std::string, CLI::App*> add_commands(CLI::App& app) {
  std::map<std::string, CLI::App*> parsers;
  for (const Command& command : command_tree()) {
    CLI::App* parser =
        command.name.empty() ? &app : parsers.at(group_name(command))->add_subcommand(last_word(command));
    parser->description(command.summary)->require_subcommand(0, 1);
    parser->footer("Examples:\n  " + join(command.examples, "\n  "));
    for (const Option& option : command.options) {
      add_option(*parser, option, option.name);
      if (!option.old_name.empty()) {
        add_option(*parser, option, option.old_name)->group("");
      }
    }
    parsers.emplace(command.name, parser);
  }
  return parsers;
}

Arguments arguments_of(const CLI::App& parser, const Command& command) {
  std::map<std::string, Strings> given;
  for (const Option& option : command.options) {
    for (const std::string& name : {option.name, option.old_name}) {
      if (!name.empty() && parser.count(name) > 0) {
        given.emplace(option.name, parser.get_option(name)->results());
      }
    }
  }
  return Arguments(std::move(given));
}

/// Moves `command` down the tree as far as `words` lead. CLI11 would skip a mistyped word and take a later one.
void find_command(const Strings& words, Command& command) {
  for (const std::string& word : words) {
    if (command.run != nullptr || (word.starts_with('-') && word != "--json")) {
      return;
    }
    const std::vector<Command> members = members_of(command);
    if (const auto member = std::ranges::find(members, word, last_word); member != members.end()) {
      command = *member;
    } else if (word != "--json") {
      throw unknown_command(command, word, words);
    }
  }
}

}  // namespace

int run(int argc, const char* const* argv) {
  if (const auto threads = parse_int(os::environment("CCGS_PACK_THREADS").value_or(""))) {
    set_thread_count(static_cast<std::size_t>(std::max(*threads, 1)));
  }
  os::survive_size_limit();
  const Strings words(argv + 1, argv + argc);
  CLI::App app("", "ccgs-pack");
  app.set_help_flag("-h,--help", "Show the options and examples");
  app.set_version_flag("--version", "ccgs-pack " CCGS_VERSION, "Show the version");
  const std::map<std::string, CLI::App*> parsers = add_commands(app);

  Command command = command_tree().front();
  Outcome outcome{.is_json = has_item(words, "--json")};
  try {
    find_command(words, command);
    app.parse(argc, argv);
    if (command.run == nullptr) {
      throw missing_command(command);
    }
    if (!command.activity.empty()) {
      os::show_progress(command.activity);
    }
    command.run(arguments_of(*parsers.at(command.name), command), outcome);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    outcome.diagnostics.add(wrong_arguments(command, error.what(), words).diagnostic());
  } catch (const Failure& failure) {
    outcome.diagnostics.add(failure.diagnostic());
  } catch (const std::exception& error) {
    outcome.diagnostics.error(
        {.code = "internal", .message = error.what(), .hint = "this is a fault in ccgs-pack; please report it"});
  }
  return print_outcome(command.name, outcome);
}

}  // namespace ccgs::cli
