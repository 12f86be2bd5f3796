#pragma once

#include <set>

#include "os/disk.h"
#include "plan/plan.h"
#include "transaction/root.h"
#include "util/diagnostic.h"
#include "util/file_tree.h"

namespace ccgs::install {

/// Forbids Claude Code's files and Codex's own memories.
[[nodiscard]] transaction::RootRules project_rules();

/// Whether `folder` lies in Claude Code's folder. The checkouts in `.claude/worktrees` are ordinary projects.
[[nodiscard]] bool is_in_claude_folder(const os::Path& folder);

/// Reads what is at `paths`, and writes nothing. `project` need not exist.
[[nodiscard]] plan::Snapshot take_snapshot(const os::Path& project, const std::set<RelPath>& paths);

}  // namespace ccgs::install
