#pragma once

#include <string>
#include <string_view>

#include "util/text.h"

namespace ccgs::runner {

/// The Claude Code files of the project at `root` that are not as in `sums`, each with "(new)" or "(removed)" if it is.
[[nodiscard]] Strings source_changes(const std::string& root, std::string_view sums);

}  // namespace ccgs::runner
