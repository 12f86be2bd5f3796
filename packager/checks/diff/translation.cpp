#include "diff/translation.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "diff/unified.h"
#include "util/json.h"

namespace ccgs::diff {
namespace {

constexpr const char* kPatchRule = "patch";

class LineStarts {
 public:
  explicit LineStarts(std::string_view text) {
    for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
      starts_.push_back(at + 1);
    }
  }

  [[nodiscard]] std::size_t offset_of(int line) const {
    return starts_[std::min(static_cast<std::size_t>(std::max(line, 1)), starts_.size()) - 1];
  }
  [[nodiscard]] int line_of(std::size_t offset) const {
    return static_cast<int>(std::ranges::upper_bound(starts_, offset) - starts_.begin());
  }

 private:
  std::vector<std::size_t> starts_ = {0};
};

/// The same change, to the text as a string in double quotes.
translate::Trace as_quoted(const translate::Trace& trace) {
  const auto in_quotes = [](const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  translate::Trace result{in_quotes(trace.before), in_quotes(trace.after)};
  for (const translate::Change& change : trace.changes) {
    result.changes.push_back({change.rule, 0, result.after.size()});
  }
  return result;
}

/// Puts translated texts in the place of their originals.
class Splicer {
 public:
  explicit Splicer(std::string_view text) : text_(text), lines_(text) {}

  /// Takes the first free place from `line` on, and says whether there was one.
  bool place(int line, const translate::Trace& trace) {
    for (std::size_t at = text_.find(trace.before, lines_.offset_of(line)); at != std::string_view::npos;
         at = text_.find(trace.before, at + 1)) {
      const auto next = placed_.lower_bound(at);
      if ((next == placed_.end() || next->first >= at + trace.before.size()) &&
          (next == placed_.begin() || std::prev(next)->first + std::prev(next)->second.before.size() <= at)) {
        return placed_.emplace(at, trace).second;
      }
    }
    return false;
  }

  void fill(TextStages& stages) const {
    std::vector<translate::Change> changes;
    std::size_t copied = 0;
    for (const auto& [at, trace] : placed_) {
      const std::size_t start = stages.translated.append(text_.substr(copied, at - copied)).size();
      for (const translate::Change& change : trace.changes) {
        changes.push_back({change.rule, start + change.begin, start + change.end});
      }
      stages.translated += trace.after;
      copied = at + trace.before.size();
    }
    const LineStarts lines(stages.translated.append(text_.substr(copied)));
    for (const translate::Change& change : changes) {
      const int last = lines.line_of(change.end > change.begin ? change.end - 1 : change.begin);
      for (int line = lines.line_of(change.begin); line <= last; ++line) {
        stages.rules[line].emplace(change.rule);
      }
    }
  }

 private:
  std::string_view text_;
  LineStarts lines_;
  std::map<std::size_t, translate::Trace> placed_;
};

TextStages standing_alone(const PlacedTrace& placed) {
  const std::string text = placed.trace->before + (placed.trace->before.ends_with('\n') ? "" : "\n");
  TextStages stages{std::max(placed.line, 1), text, text};
  Splicer splicer(text);
  splicer.place(1, *placed.trace);
  splicer.fill(stages);
  return stages;
}

/// Removed lines and the added ones that follow them.
struct LineRun {
  int old_line = 0;
  int new_line = 0;
  Strings before;
  Strings after;
};

struct HunkRange {
  int start = 0;
  int count = 0;

  /// An empty range is named by the line before it.
  [[nodiscard]] int first() const { return count == 0 ? start + 1 : start; }
  [[nodiscard]] std::string moved(int by) const { return fmt::format("{},{}", start + by, count); }
};

struct Hunk {
  HunkRange before;
  HunkRange after;
  Strings lines;
  std::vector<LineRun> runs;
};

/// From `-3,7` or `+3`.
HunkRange hunk_range(std::string_view word) {
  const auto parts = split(word.substr(1), ',');
  return {parse_int(parts.front()).value(), parts.size() > 1 ? parse_int(parts.back()).value() : 1};
}

std::vector<Hunk> parse_hunks(const Strings& lines) {
  std::vector<Hunk> hunks;
  LineRun next;
  bool in_run = false;
  for (const std::string& line : lines) {
    if (line.starts_with('@')) {
      const auto words = split(line, ' ');
      hunks.push_back({hunk_range(words.at(1)), hunk_range(words.at(2))});
      next = {hunks.back().before.first(), hunks.back().after.first()};
      in_run = false;
      continue;
    }
    Hunk& hunk = hunks.back();
    hunk.lines.push_back(line);
    const char sign = line.front();
    if (sign == '-' || sign == '+') {
      LineRun& run = in_run ? hunk.runs.back() : hunk.runs.emplace_back(next);
      (sign == '-' ? run.before : run.after).push_back(line.substr(1));
    }
    in_run = sign != ' ' && (in_run || sign != '\\');
    next.old_line += sign == ' ' || sign == '-' ? 1 : 0;
    next.new_line += sign == ' ' || sign == '+' ? 1 : 0;
  }
  return hunks;
}

/// Names the rules behind the changed lines of one text.
class RuleFinder {
 public:
  RuleFinder(const TextStages& text, const std::vector<Hunk>& patches) : text_(text) {
    for (const Hunk& hunk : patches) {
      for (const LineRun& run : hunk.runs) {
        if (run.before.empty()) {
          added_before_.insert(run.old_line);
        }
        for (std::size_t i = 0; i < run.before.size(); ++i) {
          patched_.insert(run.old_line + static_cast<int>(i));
        }
      }
    }
  }

  [[nodiscard]] RuleNames rules_of(const LineRun& run) const {
    RuleNames rules;
    const int new_end = run.new_line + static_cast<int>(run.after.size());
    for (auto it = text_.rules.lower_bound(run.new_line); it != text_.rules.end() && it->first < new_end; ++it) {
      rules.insert(it->second.begin(), it->second.end());
    }
    const int old_end = run.old_line + static_cast<int>(run.before.size());
    if (patched_.lower_bound(run.old_line) != patched_.lower_bound(old_end) ||
        added_before_.lower_bound(run.old_line) != added_before_.upper_bound(old_end)) {
      rules.insert(kPatchRule);
    }
    return rules.empty() ? rules_near(run.new_line) : rules;
  }

 private:
  /// A removed line leaves nothing to mark, and among equal lines git may take another for the new one.
  [[nodiscard]] RuleNames rules_near(int line) const {
    if (text_.rules.empty() || (text_.saved != text_.patched && !text_.rules.contains(line))) {
      return {kPatchRule};
    }
    const auto next = text_.rules.lower_bound(line);
    const bool is_earlier = next == text_.rules.end() ||
                            (next != text_.rules.begin() && line - std::prev(next)->first < next->first - line);
    return (is_earlier ? std::prev(next) : next)->second;
  }

  const TextStages& text_;
  std::set<int> patched_;  // lines of the saved text
  std::set<int> added_before_;
};

/// A run that keeps its number of lines is taken line by line, so that each gets only its own rules.
std::vector<ChangedLines> changed_lines(const LineRun& run, const RuleFinder& finder, int shift) {
  if (run.before.size() != run.after.size()) {
    return {{run.old_line + shift, finder.rules_of(run), run.before, run.after}};
  }
  std::vector<ChangedLines> changes;
  for (std::size_t i = 0; i < run.before.size(); ++i) {
    const int down = static_cast<int>(i);
    RuleNames rules = finder.rules_of({run.old_line + down, run.new_line + down, {run.before[i]}, {run.after[i]}});
    if (changes.empty() || changes.back().rules != rules) {
      changes.push_back({run.old_line + down + shift, std::move(rules)});
    }
    changes.back().before.push_back(run.before[i]);
    changes.back().after.push_back(run.after[i]);
  }
  return changes;
}

TextDiff diff_with_rules(const TextStages& text, const Strings& whole, const Strings& of_patches) {
  const RuleFinder finder(text, parse_hunks(of_patches));
  const int shift = text.first_line - 1;
  TextDiff result;
  for (const Hunk& hunk : parse_hunks(whole)) {
    RuleNames rules;
    for (const LineRun& run : hunk.runs) {
      for (ChangedLines& change : changed_lines(run, finder, shift)) {
        rules.insert(change.rules.begin(), change.rules.end());
        result.changes.push_back(std::move(change));
      }
    }
    result.hunks.push_back(fmt::format("@@ -{} +{} @@ {}", hunk.before.moved(shift), hunk.after.moved(shift),
                                       join({rules.begin(), rules.end()}, ", ")));
    result.hunks.insert(result.hunks.end(), hunk.lines.begin(), hunk.lines.end());
  }
  return result;
}

}  // namespace

std::vector<TextStages> stages_of(std::string saved, std::string patched, const std::vector<PlacedTrace>& traces) {
  TextStages file{.saved = std::move(saved), .patched = std::move(patched)};
  Splicer splicer(file.patched);
  std::vector<TextStages> texts;
  std::set<std::string_view> placed_before;  // a server's command is translated for each file that starts it
  std::set<std::pair<int, std::string_view>> alone;
  for (const PlacedTrace& placed : traces) {
    const translate::Trace& trace = *placed.trace;
    if (splicer.place(placed.line, as_quoted(trace)) || splicer.place(placed.line, trace)) {
      placed_before.insert(trace.before);
    } else if (!placed_before.contains(trace.before) && alone.emplace(placed.line, trace.before).second) {
      texts.push_back(standing_alone(placed));
    }
  }
  splicer.fill(file);
  if (file.translated != file.saved) {
    texts.push_back(std::move(file));
  }
  return texts;
}

std::vector<TextDiff> diffs_of(const std::vector<TextStages>& texts) {
  std::vector<std::pair<File, File>> pairs;
  for (const TextStages& text : texts) {
    const File saved(text.saved);
    pairs.emplace_back(saved, File(text.translated));
    pairs.emplace_back(saved, File(text.patched));
  }
  const std::vector<Strings> diffs = unified_diffs(pairs);
  std::vector<TextDiff> results;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    results.push_back(diff_with_rules(texts[i], diffs[2 * i], diffs[2 * i + 1]));
  }
  return results;
}

}  // namespace ccgs::diff
