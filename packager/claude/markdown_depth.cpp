#include "claude/markdown_depth.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs::claude {
namespace {

constexpr std::size_t kMaxLevels = 256;

/// The length of the `>`, or of the bullet or number and its space, that opens `text`; 0 if none does.
std::size_t marker_size(std::string_view text) {
  if (text.starts_with('>')) {
    return text.starts_with("> ") ? 2 : 1;
  }
  const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  const bool is_item = digits + 1 < text.size() && contains(digits > 0 ? ".)" : "-+*", text.substr(digits, 1)) &&
                       is_space(text[digits + 1]);
  return is_item ? digits + 2 : 0;
}

/// An upper bound: each marker is a level, and so are two columns of indentation before one.
std::size_t levels_opened(std::string_view line) {
  constexpr std::size_t kTabColumns = 4;
  std::size_t levels = 0;
  std::size_t columns = 0;
  while (!line.empty()) {
    if (line.front() == ' ' || line.front() == '\t') {
      columns += line.front() == ' ' ? 1 : kTabColumns;
      line.remove_prefix(1);
    } else if (const std::size_t size = marker_size(line); size > 0) {
      levels += 1 + columns / 2;
      columns = 0;
      line.remove_prefix(size);
    } else {
      break;
    }
  }
  return levels;
}

/// No byte opens more than two levels, so too deep a line has a long run of markers. Looking at samples finds it.
bool has_run_of_markers(std::string_view text) {
  constexpr std::size_t kSample = kMaxLevels / 4;
  const auto may_be_marker = [](char c) { return c == '\t' || (c >= ' ' && c <= '>'); };
  for (std::size_t at = 0; at + kSample <= text.size(); at += kSample) {
    if (std::ranges::all_of(text.substr(at, kSample), may_be_marker)) {
      return true;
    }
  }
  return false;
}

}  // namespace

void check_markdown_depth(std::string_view text, const std::string& file) {
  if (!has_run_of_markers(text)) {
    return;
  }
  text = without_bom(text);
  std::size_t feed = 0;
  std::size_t carriage_return = 0;
  for (std::size_t at = 0; at < text.size();) {
    feed = feed > at ? feed : text.find('\n', at);
    carriage_return = carriage_return > at ? carriage_return : text.find('\r', at);
    const std::string_view line = text.substr(at, std::min(feed, carriage_return) - at);
    if (line.size() > kMaxLevels / 2 && levels_opened(line) > kMaxLevels) {
      throw Failure({.code = "too-deep",
                     .place = {file, line_at(text, at)},
                     .message = fmt::format("lists and quotes are nested more than {} levels deep here", kMaxLevels),
                     .hint = "flatten them"});
    }
    at += line.size() + 1;
  }
}

}  // namespace ccgs::claude
