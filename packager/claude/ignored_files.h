#pragma once

#include "claude/reading.h"
#include "os/source_tree.h"

/// Tells the user which files a pack lacks because git ignores them. None of it goes into the report, which is
/// published.
namespace ccgs::claude {

/// Whether `.claude/` or `CLAUDE.md` holds assets of a project that git ignores.
[[nodiscard]] bool hides_project(os::SourceTree& source);

[[nodiscard]] Diagnostic ignored_file(const RelPath& path, const std::string& label, std::string_view role);

/// Warns of the hidden skills, instructions and the like in the folders that have been read.
void report_ignored_assets(os::SourceTree& source, const std::string& label, Diagnostics& diagnostics);

/// Warns of the hidden files that a text, a hook or a server of the pack names.
void report_ignored_needs(Reading& reading);

}  // namespace ccgs::claude
