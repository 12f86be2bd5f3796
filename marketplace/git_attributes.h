#pragma once

#include "os/disk.h"
#include "util/file_tree.h"

namespace ccgs::marketplace {

/// Adds a `.gitattributes` that keeps git from converting the line endings of what `dist` holds, which would break
/// its scripts and sums. One in `out` that no build wrote is the user's, and stays.
void add_git_attributes(FileTree& dist, const os::Path& out);

}  // namespace ccgs::marketplace
