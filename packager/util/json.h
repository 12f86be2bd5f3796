#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace ccgs {

/// Keeps the order of keys. Source files include <nlohmann/json.hpp> themselves, because it is slow to compile.
using Json = nlohmann::ordered_json;

inline constexpr int kMaxJsonDepth = 64;

/// Throws a `Failure` (bad-json, not-utf8) with `file` and the line.
[[nodiscard]] Json parse_json(std::string_view bytes, const std::string& file);

/// Indented by two spaces, with a final line break.
[[nodiscard]] std::string json_text(const Json& value);

}  // namespace ccgs
