#pragma once

#include "source/source.h"

namespace ccgs::source {

/// The earlier commit of the source that has more of `paths` as `project` has them than its present commit does, and of
/// those the most. Empty if there is none, or no history.
[[nodiscard]] std::string likelier_commit(const Source& source, const os::Path& project, const Strings& paths);

}  // namespace ccgs::source
