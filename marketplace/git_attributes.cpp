#include "marketplace/git_attributes.h"

#include <algorithm>
#include <set>

#include "marketplace/dist_writer.h"
#include "util/text.h"

namespace ccgs::marketplace {

void add_git_attributes(FileTree& dist, const os::Path& out) {
  const RelPath path(".gitattributes");
  std::set<std::string> patterns = {path.str(), std::string(kBuildRecord)};
  for (const auto& entry : dist) {
    const auto names = split(entry.first.str(), '/');
    const bool is_plugins = names.size() > 2 && names[0] == "plugins";
    patterns.insert(is_plugins ? "plugins/" + std::string(names[1]) + "/**" : entry.first.str());
  }
  std::string text = "# Written by ccgs-pack: scripts and sums need their exact bytes in every clone.\n";
  for (const std::string& pattern : patterns) {
    text += "/" + pattern + " -text\n";
  }
  const std::vector<RelPath> recorded = recorded_files(out);
  if (os::status(out / path.str()).kind == os::Kind::missing || std::ranges::count(recorded, path) > 0) {
    dist.emplace(path, File(text));
  }
}

}  // namespace ccgs::marketplace
