#pragma once

#include <algorithm>

#include "util/text.h"

namespace ccgs::lint {

[[nodiscard]] inline bool contains_any(std::string_view text, const Strings& parts) {
  return std::ranges::any_of(parts, [&](const std::string& part) { return contains(text, part); });
}

}  // namespace ccgs::lint
