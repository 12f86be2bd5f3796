#pragma once

#include <string>
#include <vector>

#include "os/source_tree.h"

namespace ccgs::claude {

/// The assets of a tree that has neither a manifest nor Claude Code's folders, told by what they hold.
struct BareAssets {
  std::vector<RelPath> skill_folders;
  std::vector<RelPath> commands;
  std::vector<RelPath> agents;
  Diagnostics unread;  // the pages and folders that could not be judged

  [[nodiscard]] bool empty() const { return skill_folders.empty() && commands.empty() && agents.empty(); }
};

/// Looks in `folder` and a few levels below. `name` is what the folder is called.
[[nodiscard]] BareAssets find_bare_assets(os::SourceTree& source, const RelPath& folder, const std::string& name);

}  // namespace ccgs::claude
