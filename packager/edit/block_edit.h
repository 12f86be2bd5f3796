#pragma once

#include <optional>
#include <string>
#include <string_view>

/// One pack's marker block in a Markdown file, or a file of git's rules, whose other bytes are the user's. Each call
/// throws a `Failure` (damaged-markers, not-utf8) that names `file`.
namespace ccgs::edit {

/// The block with its markers, with LF line ends and a final one, as `marker_block` makes it.
[[nodiscard]] std::optional<std::string> read_block(std::string_view text, std::string_view pack,
                                                    const std::string& file);
/// Puts `block` in place of the pack's, or at the end, with the file's line ends.
[[nodiscard]] std::string with_block(std::string_view text, std::string_view pack, std::string_view block,
                                     const std::string& file);
/// Undoes `with_block` to the byte.
[[nodiscard]] std::string without_block(std::string_view text, std::string_view pack, const std::string& file);

}  // namespace ccgs::edit
