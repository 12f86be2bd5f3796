#pragma once

#include <string>
#include <string_view>

#include "util/json.h"
#include "util/text.h"

/// Changes one value of a user's JSON, in the style around it, and keeps every other byte. A path names an array's item
/// by its index, and must exist. Each edit is checked by parsing its result, and throws a `Failure` (bad-json,
/// not-utf8, cannot-merge) that names `file`.
namespace ccgs::edit {

/// Adds `value` at the end of an array, or of an object as `key`.
[[nodiscard]] std::string with_json_added(std::string_view text, const Strings& container, const std::string& key,
                                          const Json& value, const std::string& file);
[[nodiscard]] std::string with_json_replaced(std::string_view text, const Strings& path, const Json& value,
                                             const std::string& file);
/// Undoes `with_json_added` to the byte.
[[nodiscard]] std::string without_json_value(std::string_view text, const Strings& path, const std::string& file);
/// `text` must be valid JSON.
[[nodiscard]] int line_of_json_value(std::string_view text, const Strings& path);

}  // namespace ccgs::edit
