#pragma once

#include "model/pack.h"
#include "source/source_settings.h"

/// Most games began as a clone of the pack's source, and have their own edits in `.claude/`.
namespace ccgs::source {

/// Whether `project` has its own Claude Code copy of the source.
[[nodiscard]] bool holds_copy(const os::Path& project, Source source);

struct CarriedEdits {
  bundle::CopyBase base;
  Strings paths;
  std::string sums;  // of the project's files
};

/// Puts the edits of the project's copy into the source's tree, and what it deleted into `settings.exclude`. Throws a
/// `Failure` (other-version, merge-conflict).
[[nodiscard]] CarriedEdits carry_edits(Source& source, model::Settings& settings, const SourceOptions& options);

/// The checksums by which a session notices a change to the Claude Code files. `is_own` is as in `bundle::kOwnSums`.
[[nodiscard]] std::string source_sums(os::SourceTree& tree, bool is_own);

/// Takes out of a personal pack what Codex loads from `project` by itself, through a link.
void spare_linked_assets(model::Pack& pack, const os::Path& project);

}  // namespace ccgs::source
