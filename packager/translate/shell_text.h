#pragma once

#include <string_view>

namespace ccgs::translate {

enum class Quoting { none, single_quotes, double_quotes, comment };

/// How a shell reads the character that follows `before`, which starts at the start of a command.
[[nodiscard]] Quoting quoting_after(std::string_view before);

}  // namespace ccgs::translate
