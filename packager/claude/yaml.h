#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "util/json.h"

namespace ccgs::claude {

inline constexpr int kMaxYamlDepth = 32;
/// How many times its own size a document's anchors and aliases may copy. A fixed amount could be spent again by
/// every key and file.
inline constexpr std::size_t kMaxYamlGrowth = 10;

/// One YAML document with every scalar as text, so that `1.10` and `no` keep their spelling. Empty if it is not
/// valid YAML or repeats a key. Throws a `Failure` (yaml-too-large), with no place, past a limit.
[[nodiscard]] std::optional<Json> parse_yaml(std::string_view text);

}  // namespace ccgs::claude
