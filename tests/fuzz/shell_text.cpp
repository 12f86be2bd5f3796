// The first line is the pattern of a hook's `if`, and its matcher too. The rest is a command for a POSIX shell.
#include "calls/name_pattern.h"
#include "guarded.h"

void ccgs::fuzz(std::string_view input) {
  const std::string_view pattern = take_line(input);
  static_cast<void>(calls::pattern_finds(pattern.substr(0, 64), "mcp__a_b"));
  static_cast<void>(calls::any_command_matches(pattern, input, false));
  require(calls::shell_words("echo " + shell_quote(input)) == Strings{"echo", std::string(input)},
          "a quoted word reads back");
  require(judged(calls::CallKind::shell, "echo " + shell_quote(input)).empty(), "a quoted word runs nothing");
  require(!judged(calls::CallKind::shell, "rm -rf x\n" + std::string(input)).empty(),
          "nothing hides an earlier command");
}
