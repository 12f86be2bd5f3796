#pragma once

#include <string_view>

namespace ccgs {

[[nodiscard]] bool is_semver(std::string_view version);
/// For two that are semver. Where only the part after `+` differs, its labels decide.
[[nodiscard]] bool semver_precedes(std::string_view left, std::string_view right);

}  // namespace ccgs
