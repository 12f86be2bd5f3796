#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ccgs::lint {

/// A row of the table in docs/diagnostics.md, which is compiled in so that the two cannot differ.
struct CodeMeaning {
  std::string code;
  std::string meaning;
  bool is_always_error = false;
};

[[nodiscard]] const std::vector<CodeMeaning>& all_codes();
/// Null if there is none.
[[nodiscard]] const CodeMeaning* find_code(std::string_view name);

/// The page itself. The build generates this function.
[[nodiscard]] std::string_view diagnostics_page();

}  // namespace ccgs::lint
