#pragma once

#include "model/settings.h"
#include "os/source_tree.h"

namespace ccgs::source {

/// The settings of the built-in profile that fits `tree`, for the version that it finds there; else the defaults.
[[nodiscard]] model::Settings profile_settings(os::SourceTree& tree, Diagnostics& diagnostics);

}  // namespace ccgs::source
