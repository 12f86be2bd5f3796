#pragma once

#include <cstdint>
#include <string>

#include "util/file_tree.h"

namespace ccgs::archive {

enum class Filter { none, zstd };

/// Files only, in the tree's order, with owner 0 and mode 0644 or 0755.
[[nodiscard]] std::string write_tar(const FileTree& tree, std::int64_t mtime, Filter filter);

}  // namespace ccgs::archive
