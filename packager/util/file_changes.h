#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/file_tree.h"

namespace ccgs {

struct FileChange {
  RelPath path;
  /// Empty to remove. A write follows a link that stays inside the root; a removal takes the link itself.
  std::optional<File> file;
  /// The `sha256_hex` of the file that the planner saw there, or "" if it saw none. Anything else is then refused.
  std::optional<std::string> seen;
  /// For a copy of the user's file, those of the original.
  std::optional<unsigned> permissions;
};

/// In any order. The folders above a written file are made as needed.
struct FileChanges {
  std::vector<FileChange> files;
  std::vector<RelPath> make_folders;   // even if they stay empty
  std::vector<RelPath> prune_folders;  // removed if they end up empty
};

}  // namespace ccgs
