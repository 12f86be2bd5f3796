#pragma once

#include <string_view>
#include <vector>

#include "translate/rewrite_pass.h"

/// The comments by which an author keeps a passage from translation, or gives it to one host.
namespace ccgs::translate {

struct MarkedPassage {
  TextSpan opening;
  TextSpan closing;
  bool is_for_claude = false;  // so that Codex must not get it
};

struct FoundMarkers {
  std::vector<MarkedPassage> passages;
  std::vector<Diagnostic> problems;  // each with its line in the text, and no file
};

[[nodiscard]] FoundMarkers find_markers(RewritePass& pass);

/// Whether an HTML comment is one of these.
[[nodiscard]] bool is_passage_marker(std::string_view comment);

}  // namespace ccgs::translate
