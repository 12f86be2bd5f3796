#pragma once

#include <vector>

#include "source/load.h"

namespace ccgs::source {

/// For `--strict`: turns each warning into an error, unless `lint.accept` of its source lists it.
void escalate_warnings(Diagnostics& diagnostics, const std::vector<LoadedPack>& packs);

}  // namespace ccgs::source
