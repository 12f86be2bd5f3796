#include "calls/patch.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "util/text.h"

namespace ccgs::calls {
namespace {

std::optional<FilePatch> file_opened_by(std::string_view line) {
  for (const auto& [mark, change] :
       {std::pair{kAddFile, Change::add}, {kUpdateFile, Change::update}, {"*** Delete File: ", Change::remove}}) {
    if (line.starts_with(mark)) {
      return FilePatch{.change = change, .path = line.substr(mark.size())};
    }
  }
  return std::nullopt;
}

void add_line(FilePatch& file, std::string_view line) {
  constexpr std::string_view kMove = "*** Move to: ";
  const bool is_update = file.change == Change::update;
  if (is_update && file.hunks.empty() && line.starts_with(kMove)) {
    file.moved_to = trim(line.substr(kMove.size()));
    return;
  }
  if (is_update && line.starts_with("@@")) {
    file.hunks.push_back({.anchor = line.substr(std::min<std::size_t>(line.size(), 3))});
    return;
  }
  Hunk& hunk = file.hunks.empty() ? file.hunks.emplace_back() : file.hunks.back();
  const char mark = line.empty() ? ' ' : line.front();
  if (is_update && (trim_end(line) == "*** End of File" || (hunk.is_at_end && line.empty()))) {
    hunk.is_at_end = true;
  } else if (mark == '+' || (is_update && (mark == ' ' || mark == '-'))) {
    line.remove_prefix(line.empty() ? 0 : 1);
    if (mark != '+') {
      hunk.before.push_back(line);
    }
    if (mark != '-') {
      hunk.after.push_back(line);
    }
  } else if (file.stray_line.empty()) {
    file.stray_line = line;
  }
}

/// The lines of a file, in which a hunk is found by its rarest line.
class LineIndex {
 public:
  explicit LineIndex(std::string_view text) : text_(text), lines_(split_lines(text)) {}

  [[nodiscard]] std::size_t size() const { return lines_.size(); }
  [[nodiscard]] std::size_t offset_of(std::size_t line) const {
    return line < lines_.size() ? offset_in(text_, lines_[line]) : text_.size();
  }

  /// Like Codex, it tries exactly, then without space at the end of a line, then without any at either end.
  [[nodiscard]] std::optional<std::size_t> find(const Lines& wanted, std::size_t from) {
    for (Pass& pass : passes_) {
      if (const auto place = find_in(pass, wanted, from)) {
        return place;
      }
    }
    return std::nullopt;
  }

 private:
  struct Pass {
    std::string_view (*relaxed)(std::string_view);
    std::unordered_map<std::string_view, std::vector<std::size_t>> places;  // made on first use
  };

  std::optional<std::size_t> find_in(Pass& pass, const Lines& wanted, std::size_t from) const {
    for (std::size_t number = pass.places.empty() ? 0 : lines_.size(); number < lines_.size(); ++number) {
      pass.places[pass.relaxed(lines_[number])].push_back(number);
    }
    std::span<const std::size_t> rarest;
    std::size_t lead = 0;
    for (std::size_t number = 0; number < wanted.size(); ++number) {
      const std::vector<std::size_t>& all = pass.places[pass.relaxed(wanted[number])];
      const std::span<const std::size_t> ahead(std::ranges::lower_bound(all, from + number), all.end());
      if (number == 0 || ahead.size() < rarest.size()) {
        rarest = ahead;
        lead = number;
      }
    }
    for (const std::size_t place : rarest) {
      if (std::ranges::equal(
              wanted, std::span(lines_).subspan(place - lead, std::min(wanted.size(), lines_.size() - (place - lead))),
              {}, pass.relaxed, pass.relaxed)) {
        return place - lead;
      }
    }
    return std::nullopt;
  }

  std::string_view text_;
  Lines lines_;
  std::array<Pass, 3> passes_ = {{{[](std::string_view line) { return line; }}, {trim_end}, {[](std::string_view line) {
                                    return trim(without_bom(line));
                                  }}}};
};

/// The first line of `hunk`, which loses an empty last line if only that keeps it from fitting.
std::optional<std::size_t> place_of(Hunk& hunk, LineIndex& index, std::size_t from) {
  const auto seek = [&] {
    const bool ends_file = hunk.is_at_end && index.size() >= from + hunk.before.size();
    return index.find(hunk.before, ends_file ? index.size() - hunk.before.size() : from);
  };
  const auto place = seek();
  if (place || hunk.before.size() == 1 || !hunk.before.back().empty()) {
    return place;
  }
  hunk.before.pop_back();
  if (!hunk.after.empty() && hunk.after.back().empty()) {
    hunk.after.pop_back();
  }
  return seek();
}

void append_lines(std::string& text, const Lines& lines) {
  for (const std::string_view line : lines) {
    text.append(line).push_back('\n');
  }
}

}  // namespace

std::vector<FilePatch> parse_patch(std::string_view patch) {
  std::vector<FilePatch> files;
  bool is_open = false;
  for (const std::string_view line : split_lines(patch)) {
    // Codex accepts an indented header, except inside an update, where an indented line is context.
    const bool is_context = is_open && files.back().change == Change::update && line.starts_with(' ');
    const std::string_view header = is_context ? "" : trim(line);
    if (auto file = file_opened_by(header)) {
      files.push_back(std::move(*file));
      is_open = true;
    } else if (header == kEndPatch) {
      is_open = false;
    } else if (is_open) {
      add_line(files.back(), line);
    }
  }
  return files;
}

Patched apply_hunks(std::string_view text, const std::vector<Hunk>& hunks) {
  LineIndex index(text);
  Patched result{.same_start = text.size()};
  std::string appended;
  std::size_t from = 0;
  std::size_t copied = 0;
  for (const Hunk& written : hunks) {
    Hunk hunk = written;
    const auto anchor = hunk.anchor.empty() ? std::nullopt : index.find({hunk.anchor}, from);
    from = anchor ? *anchor + 1 : from;
    const auto place = hunk.before.empty() ? std::nullopt : place_of(hunk, index, from);
    if (result.unplaced == nullptr && ((!hunk.anchor.empty() && !anchor) || (!hunk.before.empty() && !place))) {
      result.unplaced = &written;
    }
    if (place) {
      result.same_start = std::min(result.same_start, index.offset_of(*place));
      result.text += text.substr(copied, index.offset_of(*place) - copied);
      from = *place + hunk.before.size();
      copied = index.offset_of(from);
    }
    append_lines(place ? result.text : appended, hunk.after);
  }
  result.text += text.substr(copied);
  result.same_end = appended.empty() ? text.size() - copied : 0;
  result.same_start = std::min(result.same_start, text.size() - result.same_end);
  if (!appended.empty() && !result.text.empty() && !result.text.ends_with('\n')) {
    result.text += '\n';
  }
  result.text += appended;
  return result;
}

}  // namespace ccgs::calls
