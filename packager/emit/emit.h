#pragma once

#include "bundle/bundle.h"
#include "emit/sibling_names.h"
#include "translate/rewriter.h"

namespace ccgs::emit {

/// A text that translation changed.
struct ChangedText {
  Place origin;  // of its first line
  bool is_script = false;
  translate::Trace trace;
};

struct Emitted : bundle::Bundle {
  model::Report report;                    // of reading and emitting
  std::vector<ChangedText> changed_texts;  // only with `traces_changes`
};

/// Makes one layout of a pack, and touches no disk. The same pack gives the same bytes. `family` gives the names that
/// the pack has among its siblings.
[[nodiscard]] Emitted emit(const model::Pack& pack, const model::Settings& settings, bundle::Layout layout,
                           Diagnostics& diagnostics, const SiblingNames& family = {});

}  // namespace ccgs::emit
