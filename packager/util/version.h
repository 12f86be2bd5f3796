#pragma once

#include <compare>
#include <string_view>

namespace ccgs {

[[nodiscard]] bool is_semver(std::string_view version);
/// Semantic Versioning's order, stretched to any version: `1.10` is above `1.9`, and `v1.0` equals `1.0.0+build`.
[[nodiscard]] std::strong_ordering compare_versions(std::string_view left, std::string_view right);

}  // namespace ccgs
