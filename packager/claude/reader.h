#pragma once

#include <string>

#include "claude/roots.h"
#include "model/pack.h"
#include "model/settings.h"
#include "os/source_tree.h"
#include "util/diagnostic.h"

namespace ccgs::claude {

/// Lays the settings' added files and patches over `source`, in memory. A patch that matches nothing is a warning.
void apply_patches(os::SourceTree& source, const model::Settings& settings, Diagnostics& diagnostics);

/// Reads all that it can, so that one run shows every problem. `label` goes before the file in each place.
[[nodiscard]] model::Pack read_pack(os::SourceTree& source, const PackRoot& root, const model::Settings& settings,
                                    const std::string& label, Diagnostics& diagnostics);

[[nodiscard]] bool has_assets(const model::Pack& pack);

}  // namespace ccgs::claude
