#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "util/text.h"

/// What common programs make of their arguments. Each `Words` starts with the program.
namespace ccgs::calls {

using Words = std::span<const std::string>;

/// `list` has a space before and after each word.
[[nodiscard]] bool is_listed(std::string_view list, std::string_view word);
[[nodiscard]] std::string joined(Words words);

/// The name without its folder. One that ends in `.exe` or the like loses that, and its capitals.
[[nodiscard]] std::string program_of(std::string_view word);

[[nodiscard]] bool is_assignment(std::string_view word);
/// The words from the program on, past assignments and keywords such as `then`.
[[nodiscard]] Words without_lead(Words words);
/// The words past the options that come first. `with_value` lists those that take the next word, between spaces.
[[nodiscard]] Words after_options(Words words, std::string_view with_value);
/// The command that a program such as `env` or `timeout` runs. Empty for any other program.
[[nodiscard]] std::optional<Words> wrapped_command(std::string_view program, Words words);

[[nodiscard]] bool is_posix_shell(std::string_view program);

/// Where such a shell gets its commands. With neither member set, that is a script's file.
struct ShellStart {
  const std::string* text = nullptr;
  bool reads_input = false;
};

[[nodiscard]] ShellStart shell_start(Words words);

/// One spelling for the options that mean the same, such as `-r` for `rm`'s `-R` and `--recursive`.
[[nodiscard]] std::string usual_option(std::string_view program, std::string_view option);

/// The arguments of a program that takes files. Each view is into its words.
struct Arguments {
  std::vector<std::pair<std::string, std::string_view>> options;  // those that have a value
  Strings scripts;  // the patterns of a search, or the program of sed or awk
  std::vector<std::string_view> operands;
  bool changes_operands = false;

  /// The value of the first option among `names`, which are as for `is_listed`.
  [[nodiscard]] std::optional<std::string_view> value_of(std::string_view names) const;
};

/// Empty for a program that takes no files.
[[nodiscard]] std::optional<Arguments> arguments_of(std::string_view name, Words words);

/// Calls `visit` with each file that the command reads or changes. Says whether the program is one that takes files.
bool for_each_file(std::string_view name, Words words,
                   const std::function<void(std::string_view path, bool changes)>& visit);

/// A command of PowerShell or `cmd` as a POSIX program would take it. In PowerShell, `rm` and `cat` are such commands.
[[nodiscard]] std::optional<Strings> posix_form(Words words, bool is_windows_shell);

}  // namespace ccgs::calls
