#pragma once

#include <utility>
#include <vector>

#include "util/file_tree.h"
#include "util/text.h"

namespace ccgs::diff {

/// The lines of the hunks between the two files of each pair, from one run of `git diff`.
/// Throws a `Failure` (missing-program, cannot-run).
[[nodiscard]] std::vector<Strings> unified_diffs(const std::vector<std::pair<File, File>>& pairs);

}  // namespace ccgs::diff
