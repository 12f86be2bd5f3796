#pragma once

#include <string>
#include <string_view>

#include "util/json.h"
#include "util/text.h"

/// Changes one key of a user's TOML and keeps every other byte. Each edit is checked by parsing its result, and throws
/// a `Failure` (bad-toml, not-utf8, cannot-merge) that names `file`.
namespace ccgs::edit {

/// Ends each line that `with_toml_key` adds. By it, a header that we added is told from the user's.
inline constexpr std::string_view kTomlMark = "  # managed by ccgs-pack";

/// Sets a value or a whole table. A new key joins its table in the form that the table has: header, dotted or inline.
[[nodiscard]] std::string with_toml_key(std::string_view text, const Strings& path, const Json& value,
                                        const std::string& file);
/// Undoes the adding of a key to the byte. The user's comments stay, and so does a header with other keys under it.
[[nodiscard]] std::string without_toml_key(std::string_view text, const Strings& path, const std::string& file);
/// Leaves the key to the user.
[[nodiscard]] std::string without_toml_marks(std::string_view text, const Strings& path, const std::string& file);
/// The first line of the key in valid TOML, or 0.
[[nodiscard]] int line_of_toml_key(std::string_view text, const Strings& path);

}  // namespace ccgs::edit
