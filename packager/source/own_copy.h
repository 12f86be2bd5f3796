#pragma once

#include "model/pack.h"
#include "source/source_settings.h"

/// Most games began as a clone of the pack's source, and have their own edits in `.claude/`.
namespace ccgs::source {

/// Whether `project` has its own Claude Code copy of the source.
[[nodiscard]] bool holds_copy(const os::Path& project, const Source& source);
/// The same, counting what git ignores too.
[[nodiscard]] bool holds_any_copy(const os::Path& project, const Source& source);

struct CarriedEdits {
  bundle::CopyBase base;
  Strings paths;
  std::string sums;    // of the project's files
  FileTree solutions;  // of the conflicts that the user has solved, by their place in the project
};

/// Puts the edits of the project's copy into the source's tree, and what it deleted into `settings.exclude`. Throws a
/// `Failure` (other-version, merge-conflict).
[[nodiscard]] CarriedEdits carry_edits(Source& source, model::Settings& settings, const SourceOptions& options);

/// The checksums by which a session notices a change to the Claude Code files. `is_own` is as in `bundle::kOwnSums`.
[[nodiscard]] std::string source_sums(os::SourceTree& tree, bool is_own, bool runs_hooks_in_place = false);
/// Adds those of the pages outside `.claude/` that its instructions import.
void add_sums_of_imports(model::Pack& pack);

/// Takes out of a personal pack what Codex loads from `project` by itself, through a link.
void spare_linked_assets(model::Pack& pack, const os::Path& project, bool is_in_place);

/// A run may take our block out of an AGENTS.md that the project's CLAUDE.md imports, or remove the file. This shows it
/// to the reader as it will be, so that the next run makes the same pack.
void show_shared_page(os::SourceTree& tree);

}  // namespace ccgs::source
