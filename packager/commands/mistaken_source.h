#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundle/layout.h"
#include "source/source_settings.h"

namespace ccgs::commands {

/// Throws a `Failure` (not-a-source) if the folder of a game, or a pack's own output, is about to be read as the source
/// of an install or an export. `typed` is empty if SOURCE was left out.
void refuse_mistaken_source(const std::optional<std::string>& typed, const source::SourceOptions& options,
                            bundle::Layout layout, const std::vector<os::Path>& into);

}  // namespace ccgs::commands
