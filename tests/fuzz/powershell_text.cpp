// The input is a command for PowerShell.
#include "guarded.h"

void ccgs::fuzz(std::string_view input) {
  constexpr auto kKind = calls::CallKind::powershell;
  require(judged(kKind, "echo '" + replace_all(input, "'", "''") + "'").empty(), "a quoted word runs nothing");
  require(!judged(kKind, "gc .env\n" + std::string(input)).empty(), "nothing hides an earlier command");
}
