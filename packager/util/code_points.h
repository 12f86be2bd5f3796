#pragma once

#include <string>
#include <string_view>

namespace ccgs {

/// The characters of UTF-8 text, as Codex counts them. A byte that is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::u32string code_points(std::string_view text);

}  // namespace ccgs
