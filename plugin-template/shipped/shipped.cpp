#include "shipped/shipped.h"

#include <algorithm>

#include "bundle/layout.h"

namespace ccgs::shipped {

const FileTree& runners() {
  static const FileTree kRunners = [] {
    FileTree files;
    for (const embedded::Entry& entry : entries()) {
      files.emplace(entry.path, File(std::string(entry.bytes), true));
    }
    return files;
  }();
  return kRunners;
}

std::string missing_platforms() {
  const Strings all = {"linux-x64", "linux-arm64", "darwin-arm64", "darwin-x64", "win32-x64"};
  const Strings missing = items_where(all, [](const std::string& platform) {
    return std::ranges::none_of(entries(),
                                [&](const embedded::Entry& entry) { return contains(entry.path, platform); });
  });
  return missing.empty() ? ""
                         : "This ccgs-pack has no runner for " + code_list(missing, "or") +
                               ", so the pack cannot work there. `scripts/runners` builds one that has them all.";
}

Likeness likeness_of(const FileTree& files) {
  bool has_any = false;
  bool has_ours = false;
  for (const auto& [path, file] : files) {
    const File* ours = find_file(runners(), RelPath(path.name()));
    if (ours != nullptr && ours->bytes() != file.bytes()) {
      return Likeness::other;
    }
    has_any = has_any || path.name().starts_with(bundle::kRunnerPrefix);
    has_ours = has_ours || ours != nullptr;
  }
  return has_ours ? Likeness::same : has_any ? Likeness::other : Likeness::no_runner;
}

}  // namespace ccgs::shipped
