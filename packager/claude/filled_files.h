#pragma once

#include "model/settings.h"
#include "os/source_tree.h"

/// Keeps what a project has written about itself out of a pack that is meant for other projects.
namespace ccgs::claude {

/// Lays each `[[blank]]` form over the file or section that the project has filled in, and drops that file's patches.
void apply_blank_forms(os::SourceTree& source, model::Settings& settings, Diagnostics& diagnostics);

/// An agent's memory or a match of `documents.filled`, which has no blank form and which no setting names.
[[nodiscard]] bool is_left_to_project(const RelPath& path, const model::Settings& settings);

[[nodiscard]] Diagnostic filled_file(const Place& place, std::string_view outcome);

}  // namespace ccgs::claude
