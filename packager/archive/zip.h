#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "util/file_tree.h"

namespace ccgs::archive {

/// Not through libarchive, whose zip times follow the time zone, a setting that all threads and child processes share.
/// The tree must be within the default `Limits`, which need no Zip64. `padding` makes the first entry that much longer.
[[nodiscard]] std::string write_zip(const FileTree& tree, std::int64_t mtime, std::size_t padding);

}  // namespace ccgs::archive
