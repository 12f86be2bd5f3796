#include "edit/line_edit.h"

#include "util/text.h"

namespace ccgs::edit {
namespace {

/// The length of the line end that stops at `offset`.
std::size_t line_end_before(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return before.ends_with("\r\n") ? 2 : before.ends_with('\n') ? 1 : 0;
}

}  // namespace

std::size_t text_start(std::string_view text) { return text.size() - without_bom(text).size(); }

std::string line_end_of(std::string_view text) {
  return line_end_before(text, next_line(text, 0)) == 2 ? "\r\n" : "\n";
}

std::size_t next_line(std::string_view text, std::size_t offset) {
  const std::size_t end = text.find('\n', offset);
  return end == std::string_view::npos ? text.size() : end + 1;
}

std::size_t with_empty_line_before(std::string_view text, std::size_t start) {
  const std::size_t before = start - line_end_before(text, start);
  return before == text_start(text) || line_end_before(text, before) > 0 ? before : start;
}

void insert_lines(std::string& text, std::size_t at, std::string_view lines) {
  const std::string line_end = line_end_of(text);
  std::string added = replace_all(lines, "\n", line_end);
  if (at > text_start(text) && text[at - 1] != '\n') {
    added.resize(added.size() - line_end_before(added, added.size()));
    // A bare LF would join a final CR, and take it along when it goes.
    added.insert(0, text[at - 1] == '\r' ? "\r\n" : line_end);
  }
  text.insert(at, added);
}

void append_paragraph(std::string& text, std::string_view lines) {
  insert_lines(text, text.size(), (without_bom(text).empty() ? "" : "\n") + std::string(lines));
}

void erase_lines(std::string& text, std::size_t begin, std::size_t end) {
  if (end == text.size() && !text.ends_with('\n')) {
    begin -= line_end_before(text, begin);
  }
  text.erase(begin, end - begin);
}

}  // namespace ccgs::edit
