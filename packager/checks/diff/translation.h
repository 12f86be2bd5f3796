#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "translate/rewriter.h"
#include "util/text.h"

/// What translation changes in a source's files, by line and by rule.
namespace ccgs::diff {

using RuleNames = std::set<std::string>;

/// A changed text, and the line of its file from which to look for it.
struct PlacedTrace {
  int line = 0;
  const translate::Trace* trace = nullptr;
};

/// A file, or a text that its file spells in another way, at each stage.
struct TextStages {
  int first_line = 1;
  std::string saved;
  std::string patched;
  std::string translated;
  std::map<int, RuleNames> rules;  // by the line of `translated`, counted from 1

  bool operator==(const TextStages&) const = default;
};

/// Each text that the file does not hold letter for letter, such as a folded YAML value, and then the file with the
/// others translated in their places, unless it ends as it began.
[[nodiscard]] std::vector<TextStages> stages_of(std::string saved, std::string patched,
                                                const std::vector<PlacedTrace>& traces);

/// Lines in a row that the same rules changed.
struct ChangedLines {
  int line = 0;  // in the saved file; of the next line, if lines are only added
  RuleNames rules;
  Strings before;
  Strings after;

  [[nodiscard]] std::size_t size() const { return before.size() > after.size() ? before.size() : after.size(); }
};

struct TextDiff {
  Strings hunks;  // a unified diff, with the rules after each `@@ … @@`
  std::vector<ChangedLines> changes;
};

/// One for each of `texts`. Throws as `unified_diffs` does.
[[nodiscard]] std::vector<TextDiff> diffs_of(const std::vector<TextStages>& texts);

}  // namespace ccgs::diff
