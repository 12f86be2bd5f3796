// The only file that includes CLI11, which is slow to compile.
#include "cli/app.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include <fmt/core.h>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/diagnostic_output.h"
#include "os/environment.h"
#include "source/git_source.h"
#include "util/parallel.h"
#include "util/unicode.h"

namespace ccgs::cli {
namespace {

/// `printable`, but for tabs.
std::string printable_with_tabs(std::string_view line) { return join(list_of(split(line, '\t'), printable), "\t"); }

void print_lines(const Outcome& outcome, bool points_to_hints) {
  const std::size_t errors = outcome.diagnostics.count(Severity::error);
  const std::string next =
      points_to_hints ? fmt::format(" Follow the hint{} above, and run it again.", errors == 1 ? "" : "s") : "";
  for (const std::string& line : outcome.lines) {
    fmt::print("{}{}\n", outcome.keeps_tabs ? printable_with_tabs(line) : printable(line),
               &line == &outcome.lines.back() ? next : "");
  }
  // Not on stdout, which may be on its way to a file.
  if (points_to_hints && outcome.lines.empty()) {
    fmt::print(stderr, "Stopped with {}.{}\n", counted(errors, "error"), next);
  }
}

Json diagnostic_json(const Diagnostic& diagnostic) {
  const Place& place = diagnostic.place;
  return {{"severity", name_of(diagnostic.severity)},
          {"code", diagnostic.code.str()},
          {"file", place.file.empty() ? Json() : Json(place.file)},
          {"line", place.line == 0 ? Json() : Json(place.line)},
          {"message", diagnostic.message},
          {"notes", diagnostic.notes},
          {"hint", diagnostic.hint}};
}

/// Leaves text readable, but escapes what would steer a terminal. JSON itself escapes only the controls of C0.
std::string terminal_safe_json(const Json& document) {
  const std::string text = document.dump(2, ' ', false, Json::error_handler_t::replace);
  std::string safe;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at++;
    while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) {
      ++at;
    }
    const std::string character = text.substr(start, at - start);
    if (static_cast<unsigned char>(character.front()) < 0x7FU || printable(character) == character) {
      safe += character;
    } else {
      const std::string quoted = Json(character).dump(-1, ' ', true);
      safe += quoted.substr(1, quoted.size() - 2);
    }
  }
  return safe;
}

/// Prints diagnostics to stderr, and the lines or one JSON document to stdout. Returns the exit status.
int print_outcome(const std::string& command, const Outcome& outcome) {
  const std::vector<Diagnostic>& diagnostics = outcome.diagnostics.all();
  const bool failed = outcome.diagnostics.has_errors();
  const bool is_misused = outcome.diagnostics.has("usage");
  if (outcome.groups_by_code && !outcome.is_json) {
    print_by_code(diagnostics);
  } else if (outcome.prints_diagnostics && outcome.prints_notes) {
    std::ranges::for_each(diagnostics, print_diagnostic);
  } else if (outcome.prints_diagnostics) {
    print_briefly(diagnostics);
  }
  if (outcome.is_json) {
    const Json listed = list_of(diagnostics, diagnostic_json);
    const Json document = {{"command", command}, {"ok", !failed}, {"result", outcome.result}, {"diagnostics", listed}};
    fmt::print("{}\n", terminal_safe_json(document));
  } else {
    print_lines(outcome, failed && !is_misused && outcome.prints_diagnostics);
  }
  if (is_misused) {
    return 2;
  }
  return std::fflush(stdout) != 0 || failed ? 1 : 0;
}

// Usage errors that say what the user probably meant.

/// The name whose letters `word` has swapped, else the only one that it cuts short, else the nearest.
std::optional<std::string> meant_by(const std::string& word, const Strings& names) {
  const auto is_swapped = [&](const std::string& name) { return std::ranges::is_permutation(name, word); };
  if (const auto swapped = std::ranges::find_if(names, is_swapped); swapped != names.end()) {
    return *swapped;
  }
  const auto goes_on = [&](const std::string& name) { return name.starts_with(word); };
  return std::ranges::count_if(names, goes_on) == 1 ? std::optional(*std::ranges::find_if(names, goes_on))
                                                    : nearest(word, names);
}

std::string choices_of(const Command& group) {
  return fmt::format("use {}; `{} --help` explains them", code_list(member_words(group), "or"), full_name(group));
}

/// `word` stands where a member of `group` should.
Failure unknown_command(const Command& group, const std::string& word, const Strings& words) {
  Strings meant;
  for (const Command& command : command_tree()) {
    if (group.name.empty() && !word.empty() && last_word(command) == word) {
      meant.push_back(full_name(command));
    }
  }
  if (has_item({"help", "version"}, word)) {
    meant = {word == "help" ? full_name(group) + " --help" : "ccgs-pack --version"};
  } else if (const auto member = meant_by(word, member_words(group)); member && meant.empty()) {
    meant = {full_name(group) + " " + *member};
  }
  return usage_error(fmt::format("there is no command `{}{}`", group.name.empty() ? "" : group.name + " ",
                                 source::without_credentials(word, words)),
                     meant.empty() ? choices_of(group) : fmt::format("did you mean {}?", code_list(meant, "or")));
}

/// Names the first of `words` that is no option of `command`, and failing that quotes the parser's `complaint`.
Failure wrong_arguments(const Command& command, const std::string& complaint, const Strings& words) {
  const Strings names = list_of(flags_of(command), &Option::name);
  const std::string see_help = fmt::format("see `{} --help`", full_name(command));
  for (const std::string& word : Strings(words.begin(), std::ranges::find(words, "--"))) {
    const std::string name = word.substr(0, word.find('='));
    if (name.starts_with('-') && !has_item(names, name) && !has_item({"-", "-h"}, name)) {
      const auto meant = meant_by(name.starts_with("--") ? name : "-" + name, names);
      const std::string shown = source::without_credentials(word, words);
      return usage_error(fmt::format("`{}` has no option `{}`", full_name(command), shown.substr(0, shown.find('='))),
                         did_you_mean(meant, see_help));
    }
  }
  return usage_error(source::without_credentials(complaint, words), see_help);
}

void add_option(CLI::App& parser, const Option& option) {
  if (option.has_dashes() && option.value_name.empty()) {
    parser.add_flag(option.name)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added = parser.add_option(option.name)->description(option.help)->type_name(option.value_name);
  added->required(option.required);
  if (option.many) {
    added->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args()->take_all();
  } else if (option.repeats) {
    added->take_all();
  }
}

/// Adds a parser for each command, and returns them by the command's name.
std::map<std::string, CLI::App*> add_commands(CLI::App& app) {
  std::map<std::string, CLI::App*> parsers;
  for (const Command& command : command_tree()) {
    CLI::App* parser =
        command.name.empty() ? &app : parsers.at(group_name(command))->add_subcommand(last_word(command));
    parser->description(command.summary)->require_subcommand(0, 1);
    parser->footer("Examples:\n  " + join(command.examples, "\n  "));
    for (const Option& option : command.options) {
      add_option(*parser, option);
    }
    if (!command.audience.empty()) {
      parser->group(command.audience);
    }
    parsers.emplace(command.name, parser);
  }
  return parsers;
}

Arguments arguments_of(const CLI::App& parser, const Command& command) {
  std::map<std::string, Strings> given;
  for (const Option& option : command.options) {
    if (parser.count(option.name) > 0) {
      given.emplace(option.name, parser.get_option(option.name)->results());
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
  os::prepare_process();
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
      throw usage_error("a command is needed", choices_of(command));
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
