#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// Adds and removes whole lines. A byte-order mark stays first, and a text without a final line end stays without one.
namespace ccgs::edit {

/// The offset after any byte-order mark.
[[nodiscard]] std::size_t text_start(std::string_view text);
/// The line ending of the first line: "\r\n" or "\n".
[[nodiscard]] std::string line_end_of(std::string_view text);
/// The offset after the line end that follows `offset`, or the size.
[[nodiscard]] std::size_t next_line(std::string_view text, std::size_t offset);
/// The start of the empty line before the line at `start`; `start` if there is none.
[[nodiscard]] std::size_t with_empty_line_before(std::string_view text, std::size_t start);

/// `lines` each end in LF, and take the line ends of `text`. `at` is the start of a line, or the size.
void insert_lines(std::string& text, std::size_t at, std::string_view lines);
/// Adds `lines` at the end, after an empty line unless the text is empty.
void append_paragraph(std::string& text, std::string_view lines);
void erase_lines(std::string& text, std::size_t begin, std::size_t end);

}  // namespace ccgs::edit
