#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs {

/// Keeps the order of keys. Source files include <nlohmann/json.hpp> themselves, because it is slow to compile.
using Json = nlohmann::ordered_json;

inline constexpr int kMaxJsonDepth = 64;

/// Throws a `Failure` (bad-json, not-utf8) with `file` and the line.
[[nodiscard]] Json parse_json(std::string_view bytes, const std::string& file);

/// The offset at which `text` stops being one strict JSON value: its size if it ends too early. This builds no value.
[[nodiscard]] std::optional<std::size_t> find_json_fault(std::string_view text);

/// The offset of the quote that closes the string which opens at `at`.
[[nodiscard]] std::size_t json_string_end(std::string_view json, std::size_t at);

/// The value as text, indented by two spaces, with a final line break.
[[nodiscard]] std::string json_text(const Json& value);

/// The value on one line. A byte that is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::string json_line(const Json& value);

/// Looks into JSON that another program wrote, where any key may be absent or of another type.

/// The value at `path`, or a null pointer if there is none.
[[nodiscard]] const Json* value_at(const Json& root, const Strings& path);
/// A copy of the value at `path`, or JSON's null if there is none.
[[nodiscard]] Json field(const Json& root, const Strings& path);
/// The text at `path`, or `root` itself with no path; empty for any other type.
[[nodiscard]] std::string text_field(const Json& root, const Strings& path = {});

/// Throws a `Failure` (newer-format) if `stored` has a `format` above `newest`. Any other fault is left to its reader.
void refuse_newer_format(const Json& stored, int newest, const Place& place,
                         const std::string& hint = "update ccgs-pack");

}  // namespace ccgs
