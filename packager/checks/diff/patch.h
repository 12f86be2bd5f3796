#pragma once

#include "diff/changes.h"

namespace ccgs::diff {

/// The hunks of a file's change, from `git diff`. Throws a `Failure` (missing-program, cannot-run).
[[nodiscard]] Strings patch_of(const Change& change);

}  // namespace ccgs::diff
