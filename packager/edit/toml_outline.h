#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "util/text.h"

namespace ccgs::edit {

/// Where a header or a key stands in a TOML text.
struct TomlItem {
  enum class Kind { header, line, member };  // a member is a key of an inline table

  Kind kind = Kind::line;
  Strings path;           // from the root
  std::size_t depth = 0;  // how many keys of `path` come from the enclosing header or inline table
  std::size_t begin = 0;  // begin to end is what goes with it: whole lines, or a member and one comma
  std::size_t end = 0;
  std::size_t value_begin = 0;
  std::size_t value_end = 0;  // of a header, after its bracket
};

/// The items in the order of their start. `text` must be valid TOML. toml++ gives neither bytes nor the extent of a
/// key.
[[nodiscard]] std::vector<TomlItem> outline_toml(std::string_view text);

}  // namespace ccgs::edit
