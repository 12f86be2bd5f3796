#include "edit/block_edit.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "edit/line_edit.h"
#include "edit/marker_block.h"
#include "util/diagnostic.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::edit {
namespace {

constexpr std::size_t kShortestFence = 3;

struct Line {
  std::size_t begin = 0;
  std::size_t end = 0;    // after the line end
  std::string_view text;  // trimmed
  std::string marker;     // the name in upper case, if this is a marker
  bool opens = false;
};

struct MarkerLines {
  Line first;
  Line last;
};

/// What starts a marker's line in `file`.
std::string_view comment_in(std::string_view file) {
  return file.ends_with(".gitignore") || file.ends_with(".gitattributes") ? "# " : "";
}

std::vector<Line> lines_of(std::string_view text, std::string_view comment) {
  std::vector<Line> lines;
  for (std::size_t at = text_start(text); at < text.size(); at = lines.back().end) {
    Line line = {.begin = at, .end = next_line(text, at)};
    line.text = trim(text.substr(at, line.end - at));
    line.text.remove_prefix(line.text.starts_with(comment) ? comment.size() : 0);
    if (line.text.starts_with("<!--") && line.text.substr(4).ends_with("-->")) {
      const std::string words = to_upper(one_line(trim(line.text.substr(4, line.text.size() - 7))));
      line.opens = words.starts_with("BEGIN ");
      if (line.opens || words.starts_with("END ")) {
        line.marker = words.substr(words.find(' ') + 1);
      }
    }
    lines.push_back(std::move(line));
  }
  return lines;
}

/// The backticks or tildes with which `line` opens a fenced code block; empty if it opens none.
std::string_view fence_of(std::string_view line) {
  if (!line.starts_with('`') && !line.starts_with('~')) {
    return {};
  }
  const std::string_view run = line.substr(0, line.find_first_not_of(line.front()));
  const bool is_code_span = run.front() == '`' && contains(line.substr(run.size()), "`");
  return run.size() < kShortestFence || is_code_span ? std::string_view() : run;
}

/// Finds a pack's markers. A Markdown parser would not do: to it, an unclosed fence hides all that follows.
class MarkerSearch {
 public:
  MarkerSearch(std::string_view text, std::string_view pack, const std::string& file)
      : lines_(lines_of(text, comment_in(file))), name_(to_upper(pack)), file_(file) {}

  [[nodiscard]] std::optional<MarkerLines> block() const {
    const std::vector<std::size_t> markers = markers_outside_code();
    std::optional<std::size_t> first;
    std::optional<std::size_t> last;
    const auto ours = [&](std::size_t at) { return lines_[at].marker == name_; };
    for (const std::size_t at : markers) {
      if (!ours(at)) {
        continue;
      }
      std::optional<std::size_t>& seen = lines_[at].opens ? first : last;
      if (seen) {
        refuse(at, fmt::format("is doubled; the first is on line {}", *seen + 1),
               "keep one block with one marker at each end, and delete the other markers");
      }
      seen = at;
    }
    if (!first && !last) {
      return std::nullopt;
    }
    if (!last) {
      refuse(*first, "has no end", fmt::format("add the line `{}` where the pack's text ends", end_marker(name_)));
    }
    if (!first) {
      refuse(*last, "has no beginning",
             fmt::format("add the line `{}` where the pack's text begins", begin_marker(name_)));
    }
    if (*last < *first) {
      refuse(*last, fmt::format("comes before its beginning on line {}", *first + 1), "swap the two markers");
    }
    for (const std::size_t at : markers) {
      if (!ours(at) && has_notice(at) && at < *last && block_end(at) > *first) {
        refuse(at, fmt::format("overlaps the block of `{}`", begin_marker(name_)),
               "move the markers so that each block ends before the next begins");
      }
    }
    return MarkerLines{lines_[*first], lines_[*last]};
  }

 private:
  [[noreturn]] void refuse(std::size_t at, std::string_view fault, std::string repair) const {
    const Line& line = lines_[at];
    throw Failure({.code = "damaged-markers",
                   .place = {file_, static_cast<int>(at + 1)},
                   .message = fmt::format("the marker `{}` {}",
                                          line.opens ? begin_marker(line.marker) : end_marker(line.marker), fault),
                   .hint = std::move(repair)});
  }

  [[nodiscard]] bool has_notice(std::size_t at) const {
    return lines_[at].opens && at + 1 < lines_.size() && contains(lines_[at + 1].text, "Managed by ccgs-pack");
  }

  /// The last line of the block, of any pack, that begins at `at`; `at` if no whole block does.
  [[nodiscard]] std::size_t block_end(std::size_t at) const {
    if (!lines_[at].opens || (lines_[at].marker != name_ && !has_notice(at))) {
      return at;
    }
    for (std::size_t next = at + 1; next < lines_.size(); ++next) {
      if (lines_[next].marker == lines_[at].marker) {
        return lines_[next].opens ? at : next;
      }
    }
    return at;
  }

  /// The line that closes the fence at `at`; `at` if it is no fence or is never closed. Fences in a block close
  /// nothing.
  [[nodiscard]] std::size_t fence_end(std::size_t at) const {
    const std::string_view fence = fence_of(lines_[at].text);
    if (fence.empty()) {
      return at;
    }
    std::optional<std::size_t> closing;
    bool holds_block = false;
    std::size_t later_fences = 0;
    for (std::size_t next = at + 1; next < lines_.size() && (!closing || holds_block); ++next) {
      const std::string_view run = fence_of(lines_[next].text);
      if (run.starts_with(fence)) {
        ++later_fences;
        if (!closing && run == lines_[next].text) {
          closing = next;
        }
      } else if (lines_[next - 1].text.empty() && block_end(next) != next) {
        holds_block = true;
        next = block_end(next);
      }
    }
    // Where the fences after an appended block pair up, they are later code blocks and not this one's end.
    return !closing || (holds_block && later_fences % 2 == 0) ? at : *closing;
  }

  [[nodiscard]] std::vector<std::size_t> markers_outside_code() const {
    std::vector<std::size_t> markers;
    std::size_t in_block_until = 0;
    for (std::size_t at = 0; at < lines_.size(); ++at) {
      if (!lines_[at].marker.empty()) {
        markers.push_back(at);
        in_block_until = std::max(in_block_until, block_end(at));
      } else if (at >= in_block_until) {
        at = fence_end(at);
      }
    }
    return markers;
  }

  std::vector<Line> lines_;
  std::string name_;
  std::string file_;
};

std::optional<MarkerLines> find_block(std::string_view text, std::string_view pack, const std::string& file) {
  static_cast<void>(decode_text(text, file));
  return MarkerSearch(text, pack, file).block();
}

std::string clean_block(std::string_view text, std::string_view pack, const MarkerLines& block, std::string_view file) {
  const std::string_view body = text.substr(block.first.end, block.last.begin - block.first.end);
  return fmt::format("{0}{1}\n{2}{0}{3}\n", comment_in(file), begin_marker(pack), replace_all(body, "\r\n", "\n"),
                     end_marker(pack));
}

}  // namespace

std::optional<std::string> read_block(std::string_view text, std::string_view pack, const std::string& file) {
  const std::optional<MarkerLines> block = find_block(text, pack, file);
  return block ? std::optional(clean_block(text, pack, *block, file)) : std::nullopt;
}

std::string with_block(std::string_view text, std::string_view pack, std::string_view block, const std::string& file) {
  std::string edited(text);
  const std::string lines = clean_text(block);
  const std::optional<MarkerLines> old = find_block(text, pack, file);
  if (!old) {
    append_paragraph(edited, lines);
  } else if (clean_block(text, pack, *old, file) != lines) {
    const auto end = static_cast<std::size_t>(old->last.text.data() - text.data()) + old->last.text.size();
    edited.replace(old->first.begin, end - old->first.begin, replace_all(trim_end(lines), "\n", line_end_of(text)));
  }
  if (!find_block(edited, pack, file)) {
    throw Failure({.code = "damaged-markers",
                   .place = {file},
                   .message = fmt::format("the marker `{}` would stand inside a code block", begin_marker(pack)),
                   .hint = "close each code block in this file"});
  }
  return edited;
}

std::string without_block(std::string_view text, std::string_view pack, const std::string& file) {
  std::string edited(text);
  if (const std::optional<MarkerLines> block = find_block(text, pack, file)) {
    std::size_t end = block->last.end;
    // A block that opens the file has no empty line before it, so the next block takes its place.
    if (const std::size_t next = next_line(text, end);
        block->first.begin == text_start(text) && with_empty_line_before(text, next) == end) {
      end = next;
    }
    erase_lines(edited, with_empty_line_before(text, block->first.begin), end);
  }
  return edited;
}

}  // namespace ccgs::edit
