#pragma once

#include <string_view>

#include "model/settings.h"
#include "os/source_tree.h"
#include "util/rel_path.h"

/// What must never enter a pack, because packs are published.
namespace ccgs::claude {

[[nodiscard]] bool is_personal_path(const RelPath& path);
[[nodiscard]] bool is_secret_key(std::string_view bytes);
/// What an editor, a file manager or an interpreter leaves behind, which would make builds differ.
[[nodiscard]] bool is_litter(std::string_view name);

// These keep what a project has written about itself out of a pack that is meant for other projects.

/// Lays each `[[blank]]` form over the file or section that the project has filled in, and drops that file's patches.
void apply_blank_forms(os::SourceTree& source, model::Settings& settings, Diagnostics& diagnostics);

/// An agent's memory or a match of `documents.filled`, which has no blank form and which no setting names.
[[nodiscard]] bool is_left_to_project(const RelPath& path, const model::Settings& settings);

[[nodiscard]] Diagnostic filled_file(const Place& place, std::string_view outcome);

}  // namespace ccgs::claude
