#pragma once

#include <compare>
#include <string_view>

#include "util/text.h"

namespace ccgs {

[[nodiscard]] bool is_semver(std::string_view version);
/// Semantic Versioning's order, stretched to any version: `1.10` is above `1.9`, and `v1.0` equals `1.0.0+build`.
[[nodiscard]] std::strong_ordering compare_versions(std::string_view left, std::string_view right);
[[nodiscard]] bool is_prerelease(std::string_view version);
/// The highest release, or `present` if none is higher. One with a suffix such as `-beta` counts only for someone who
/// is on such a one already, and only while no full release is ahead.
[[nodiscard]] std::string newest_of(const Strings& versions, const std::string& present);

}  // namespace ccgs
