#pragma once

#include <string>

#include "os/disk.h"

namespace ccgs::commands {

/// Writes a commented settings file into `folder` and returns its path. Throws a `Failure` if there is one already.
[[nodiscard]] os::Path init_settings(const std::string& folder);

}  // namespace ccgs::commands
