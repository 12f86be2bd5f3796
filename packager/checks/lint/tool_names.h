#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "translate/rewriter.h"
#include "util/diagnostic.h"

namespace ccgs::lint {

/// A Markdown file as translation reads it.
struct TranslatedPage {
  std::string_view text;
  std::string name;                         // for places
  std::size_t body = 0;                     // the offset after its frontmatter
  const translate::Trace* trace = nullptr;  // of the end of `text`; null if nothing in it changed
};

/// A warning for each tool of Claude Code that the page still names after translation, at the first such line.
[[nodiscard]] std::vector<Diagnostic> left_over_tools(const TranslatedPage& page);

}  // namespace ccgs::lint
