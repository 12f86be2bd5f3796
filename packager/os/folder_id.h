#pragma once

#include <string>

#include "os/disk.h"

namespace ccgs::os {

/// What a folder keeps when it is renamed, and no copy of it has. Empty if the system cannot say.
[[nodiscard]] std::string folder_id(const Path& folder);

}  // namespace ccgs::os
