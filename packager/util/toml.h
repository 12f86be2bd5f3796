#pragma once

#include <map>
#include <string>
#include <string_view>

#include "util/json.h"
#include "util/text.h"

namespace ccgs {

/// The line of each key, by its path: `pack.name`, `patch[2].old`.
using KeyLines = std::map<std::string, int>;

/// A TOML document as JSON, with dates as text. Throws a `Failure` (bad-toml, not-utf8) with `file` and the line.
[[nodiscard]] Json parse_toml(std::string_view bytes, const std::string& file, KeyLines* lines = nullptr);

/// The offset of the last character of the string that opens at `at`. A multi-line one may end in quotes of its own.
[[nodiscard]] std::size_t toml_string_end(std::string_view text, std::size_t at);

[[nodiscard]] std::string toml_string(std::string_view text);
/// A `"""` string that keeps the lines of `text`, so that people can edit it and git can merge it.
[[nodiscard]] std::string toml_lines(std::string_view text);
/// The name as a key, which is bare where TOML allows it.
[[nodiscard]] std::string toml_key(std::string_view name);
/// The value as TOML, on one line.
[[nodiscard]] std::string toml_value(const Json& value);
/// An object as a document: its plain values, then a `[section]` for each object in it.
[[nodiscard]] std::string toml_text(const Json& table);

}  // namespace ccgs
