#include "claude/source_sums.h"

#include <fmt/core.h>

#include "util/text.h"

namespace ccgs::claude {
namespace {

/// What differs from one person or session to the next. source-notice.sh leaves out the same.
bool is_personal(const RelPath& path) {
  const std::string name(path.name());
  return name.starts_with('.') || contains(name, ".local.") || has_item({"__pycache__", "node_modules"}, name) ||
         path.str().starts_with(".claude/agent-memory") ||
         has_item({".claude/worktrees", ".claude/logs"}, path.str()) || name.ends_with(".env");
}

}  // namespace

std::string source_sums(os::SourceTree& source) {
  std::string sums;
  std::vector<RelPath> folders = {RelPath(".claude")};
  while (!folders.empty()) {
    const RelPath folder = std::move(folders.back());
    folders.pop_back();
    for (const os::SourceTree::Entry& entry : source.list(folder)) {
      if (entry.problem || is_personal(entry.path)) {
        continue;
      }
      if (entry.is_folder) {
        folders.push_back(entry.path);
      } else {
        sums += fmt::format("{}  {}\n", source.read(entry.path).sha256(), entry.path.str());
      }
    }
  }
  return sums;
}

}  // namespace ccgs::claude
