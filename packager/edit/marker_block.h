#pragma once

#include <string>
#include <string_view>

/// A pack's part of a text file that is otherwise the user's.
namespace ccgs::edit {

/// The line `<!-- BEGIN PACK -->`.
[[nodiscard]] std::string begin_marker(std::string_view pack);
[[nodiscard]] std::string end_marker(std::string_view pack);

/// `body` between the markers of `pack`, under a comment that says who manages it. A line of `body` that looks like a
/// marker is altered, so that it stays text. Outside Markdown, `comment` starts each line that is not from `body`.
[[nodiscard]] std::string marker_block(std::string_view pack, std::string_view body, std::string_view comment = "");

/// `text` without the blocks that `marker_block` made, of any pack, and the blank line before each.
[[nodiscard]] std::string without_pack_blocks(std::string_view text);

}  // namespace ccgs::edit
