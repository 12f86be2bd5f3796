#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/file_tree.h"

namespace ccgs {

struct FileChange {
  RelPath path;
  /// The new content; empty to remove the file. A write follows a link that stays inside the root; a removal takes the
  /// link itself.
  std::optional<File> file;
  /// The `sha256_hex` of the file that the planner saw there, or "" if it saw none. Anything else is then refused.
  std::optional<std::string> seen;
  /// The original's permissions, for a copy of the user's file.
  std::optional<unsigned> permissions;
};

/// Writes and removals, in any order. The folders above a written file are made as needed.
struct FileChanges {
  std::vector<FileChange> files;
  std::vector<RelPath> make_folders;   // even if they stay empty
  std::vector<RelPath> prune_folders;  // removed if they end up empty
};

}  // namespace ccgs
