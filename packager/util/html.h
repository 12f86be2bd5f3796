#pragma once

#include <string>

namespace ccgs {

/// Escapes text for HTML. Controls are spelt out, since a direction control could make a command read as another.
[[nodiscard]] std::string html_text(const std::string& text);

}  // namespace ccgs
