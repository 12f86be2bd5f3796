#include "edit/block_edit.h"

#include <fmt/core.h>

#include <algorithm>

#include "edit/line_edit.h"
#include "edit/marker_block.h"
#include "util/diagnostic.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::edit {
namespace {

constexpr std::size_t kShortestFence = 3;

/// The backticks or tildes with which `line` opens a fenced code block; empty if it opens none.
std::string_view fence_of(std::string_view line) {
  if (!line.starts_with('`') && !line.starts_with('~')) {
    return {};
  }
  const std::string_view run = line.substr(0, line.find_first_not_of(line.front()));
  const bool is_code_span = run.front() == '`' && contains(line.substr(run.size()), "`");
  return run.size() < kShortestFence || is_code_span ? std::string_view() : run;
}

}  // namespace

BlockFile::BlockFile(std::string text, std::string file) : text_(std::move(text)), file_(std::move(file)) {
  static_cast<void>(decode_text(text_, file_));
  scan_all();
}

/// What starts a marker's line in this file.
std::string_view BlockFile::comment() const {
  return file_.ends_with(".gitignore") || file_.ends_with(".gitattributes") ? "# " : "";
}

void BlockFile::scan_all() {
  lines_.clear();
  markers_.clear();
  scan_new_lines();
}

void BlockFile::scan_new_lines() {
  const std::size_t first_new = lines_.size();
  for (std::size_t at = lines_.empty() ? text_start(text_) : lines_.back().end; at < text_.size();
       at = lines_.back().end) {
    const std::size_t end = next_line(text_, at);
    std::string_view text = trim(std::string_view(text_).substr(at, end - at));
    text.remove_prefix(text.starts_with(comment()) ? comment().size() : 0);
    Line& line = lines_.emplace_back(Line{at, end, std::string(text)});
    if (text.starts_with("<!--") && text.substr(4).ends_with("-->")) {
      const std::string words = to_upper(one_line(trim(text.substr(4, text.size() - 7))));
      line.opens = words.starts_with("BEGIN ");
      if (line.opens || words.starts_with("END ")) {
        line.marker = words.substr(words.find(' ') + 1);
      }
    }
  }
  for (std::size_t at = first_new; at < lines_.size(); ++at) {
    if (lines_[at].opens && !has_notice(at)) {
      without_notice_.insert(lines_[at].marker);
    }
  }
  std::size_t run_start = first_new;
  std::size_t in_block_until = 0;
  for (std::size_t at = first_new; at < lines_.size(); ++at) {
    if (Line& line = lines_[at]; !line.marker.empty()) {
      run_start = at > in_block_until ? at : run_start;
      line.run_start = run_start;
      line.is_outside_code = true;
      markers_[line.marker].push_back(at);
      in_block_until = std::max(in_block_until, block_end(at));
    } else if (at >= in_block_until) {
      at = fence_end(at);
    }
  }
}

std::optional<BlockFile::MarkerLines> BlockFile::find(std::string_view pack) {
  const std::string name = to_upper(pack);
  if (const std::string sought = without_notice_.contains(name) ? name : ""; sought != sought_) {
    sought_ = sought;
    scan_all();
  }
  std::optional<std::size_t> first;
  std::optional<std::size_t> last;
  for (const std::size_t at : markers_[name]) {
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
    refuse(*first, "has no end", fmt::format("add the line `{}` where the pack's text ends", end_marker(name)));
  }
  if (!first) {
    refuse(*last, "has no beginning",
           fmt::format("add the line `{}` where the pack's text begins", begin_marker(name)));
  }
  if (*last < *first) {
    refuse(*last, fmt::format("comes before its beginning on line {}", *first + 1), "swap the two markers");
  }
  for (std::size_t at = lines_[*first].run_start; at < *last; ++at) {
    if (lines_[at].is_outside_code && lines_[at].marker != name && has_notice(at) && block_end(at) > *first) {
      refuse(at, fmt::format("overlaps the block of `{}`", begin_marker(name)),
             "move the markers so that each block ends before the next begins");
    }
  }
  return MarkerLines{lines_[*first], lines_[*last]};
}

void BlockFile::refuse(std::size_t at, std::string_view fault, std::string repair) const {
  const Line& line = lines_[at];
  throw Failure({.code = "damaged-markers",
                 .place = {file_, static_cast<int>(at + 1)},
                 .message = fmt::format("the marker `{}` {}",
                                        line.opens ? begin_marker(line.marker) : end_marker(line.marker), fault),
                 .hint = std::move(repair)});
}

bool BlockFile::has_notice(std::size_t at) const {
  return lines_[at].opens && at + 1 < lines_.size() && contains(lines_[at + 1].text, "Managed by ccgs-pack");
}

/// The last line of the block, of any pack, that begins at `at`; `at` if no whole block does.
std::size_t BlockFile::block_end(std::size_t at) const {
  if (!lines_[at].opens || (lines_[at].marker != sought_ && !has_notice(at))) {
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
std::size_t BlockFile::fence_end(std::size_t at) const {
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

std::optional<std::string> BlockFile::read(std::string_view pack) {
  const std::optional<MarkerLines> block = find(pack);
  if (!block) {
    return std::nullopt;
  }
  const std::string body = text_.substr(block->first.end, block->last.begin - block->first.end);
  return fmt::format("{0}{1}\n{2}{0}{3}\n", comment(), begin_marker(pack), replace_all(body, "\r\n", "\n"),
                     end_marker(pack));
}

void BlockFile::put(std::string_view pack, std::string_view block) {
  const std::string lines = decode_text(block, file_);
  if (const std::optional<MarkerLines> old = find(pack); !old) {
    // What follows a whole block cannot change how the lines before it are read.
    const bool follows_block =
        text_.ends_with('\n') && !lines_.empty() && lines_.back().is_outside_code && !lines_.back().opens;
    append_paragraph(text_, lines);
    follows_block ? scan_new_lines() : scan_all();
  } else if (read(pack) != lines) {
    const std::size_t end = trim_end(std::string_view(text_).substr(0, old->last.end)).size();
    text_.replace(old->first.begin, end - old->first.begin, replace_all(trim_end(lines), "\n", line_end_of(text_)));
    scan_all();
  }
  if (!find(pack)) {
    throw Failure({.code = "damaged-markers",
                   .place = {file_},
                   .message = fmt::format("the marker `{}` would stand inside a code block", begin_marker(pack)),
                   .hint = "close each code block in this file"});
  }
}

void BlockFile::remove(std::string_view pack) {
  if (const std::optional<MarkerLines> block = find(pack)) {
    std::size_t end = block->last.end;
    // A block that opens the file has no empty line before it, so the next block takes its place.
    if (const std::size_t next = next_line(text_, end);
        block->first.begin == text_start(text_) && with_empty_line_before(text_, next) == end) {
      end = next;
    }
    erase_lines(text_, with_empty_line_before(text_, block->first.begin), end);
    scan_all();
  }
}

}  // namespace ccgs::edit
