#pragma once

#include <string>

#include "os/source_tree.h"

namespace ccgs::claude {

/// The shared files under `.claude/` in sha256sum's format, which runtime/guard/source-notice.sh compares with.
[[nodiscard]] std::string source_sums(os::SourceTree& source);

}  // namespace ccgs::claude
