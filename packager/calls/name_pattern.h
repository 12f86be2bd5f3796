#pragma once

#include <optional>
#include <string_view>

namespace ccgs::calls {

/// Whether the JavaScript regular expression `pattern` is found in the first 255 bytes of `name`. Empty if it is not
/// valid, or refers back to a group.
/// `std::regex` has no look-behind, can take exponential time, and would make the static runner half as large again.
[[nodiscard]] std::optional<bool> pattern_finds(std::string_view pattern, std::string_view name);

}  // namespace ccgs::calls
