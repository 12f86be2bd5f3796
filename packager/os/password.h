#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ccgs::os {

/// Shows `prompt` on stderr and reads one line without echo. Empty when stdin is not a terminal.
[[nodiscard]] std::optional<std::string> prompt_password(std::string_view prompt);

}  // namespace ccgs::os
