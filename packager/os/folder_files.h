#pragma once

#include "os/disk.h"
#include "util/file_tree.h"

/// Whole folders at once. Each call throws a `Failure` (cannot-read, cannot-write).
namespace ccgs::os {

/// The files in `folder`, but for git's. A link stands as a file that names its target.
[[nodiscard]] FileTree read_folder(const Path& folder);

/// For scratch folders only: it replaces what is there, outside any transaction.
void write_files(const Path& folder, const FileTree& files);

/// Copies a file or a folder with its modes and links, to a place whose parents are made if need be.
void copy_tree(const Path& from, const Path& to);

}  // namespace ccgs::os
