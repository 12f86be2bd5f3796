#pragma once

#include <string>

#include "os/disk.h"

namespace ccgs::source {

/// The nearest tag behind the HEAD of a `.git` that starts like a version, or empty.
[[nodiscard]] std::string nearest_version_tag(const os::Path& repository);

}  // namespace ccgs::source
