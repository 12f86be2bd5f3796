#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/json.h"

// Finds the keys of a frontmatter block by its lines, so that a block that is not YAML still gives each key its text.
namespace ccgs::claude {

/// `key` in lower case, without `-` and `_`.
[[nodiscard]] std::string folded_key(std::string_view key);
/// `key` as Claude Code's manual spells it, or as typed if the manual lacks it.
[[nodiscard]] std::string usual_spelling(std::string_view key);
[[nodiscard]] bool is_known_key(std::string_view key);
[[nodiscard]] bool is_prose_key(std::string_view key);
[[nodiscard]] bool opens_with_known_key(std::string_view block);

/// One key with the lines of its value. Text before the first key is a chunk with no key.
struct Chunk {
  std::string key;
  std::string text;
  int line = 0;

  [[nodiscard]] std::string_view typed_value() const;
};

/// `whole` is the block's value where all of it is YAML.
[[nodiscard]] std::vector<Chunk> chunks_of(std::string_view block, int first_line, const std::optional<Json>& whole);

/// The offset at which the keys of a block with no closing line end.
[[nodiscard]] std::size_t end_of_keys(std::string_view text);
/// Such as `--` or `...`.
[[nodiscard]] bool is_mistyped_closing(std::string_view line);
/// Whether `block` runs on into the body, so that the `---` after it is a rule in that body.
[[nodiscard]] bool holds_body(std::string_view block);

}  // namespace ccgs::claude
