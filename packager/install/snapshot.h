#pragma once

#include <map>
#include <set>
#include <string>

#include "base/diagnostic.h"
#include "base/disk.h"
#include "base/file_tree.h"
#include "install/root.h"

namespace ccgs::install {

/// What a project holds at the paths that a Plan is about.
struct Snapshot {
  std::string prefix;                        // turns a path into one that the user knows
  FileTree files;                            // also any file that stands where one of the paths needs a folder
  std::map<RelPath, unsigned> permissions;   // of each of the files
  std::set<RelPath> folders;                 // those above the paths that exist
  std::map<RelPath, Diagnostic> unreadable;  // raised if a Plan needs the content
  std::map<RelPath, Diagnostic> unwritable;  // raised if a Plan changes the path
};

/// Forbids Claude Code's files and Codex's own memories.
[[nodiscard]] RootRules project_rules();

/// Whether `folder` lies in Claude Code's folder. The checkouts in `.claude/worktrees` are ordinary projects.
[[nodiscard]] bool is_in_claude_folder(const os::Path& folder);

/// Only reads. `project` need not exist.
[[nodiscard]] Snapshot take_snapshot(const os::Path& project, const std::set<RelPath>& paths);

}  // namespace ccgs::install
