#include "diff/unified.h"

#include <algorithm>

#include "os/git.h"
#include "util/diagnostic.h"

namespace ccgs::diff {

std::vector<Strings> unified_diffs(const std::vector<std::pair<File, File>>& pairs) {
  std::vector<Strings> diffs(pairs.size());
  const auto differs = [](const auto& pair) { return pair.first.bytes() != pair.second.bytes(); };
  if (std::ranges::none_of(pairs, differs)) {
    return diffs;
  }
  const os::TempDirectory folder;
  os::make_directories(folder.path() / "old");
  os::make_directories(folder.path() / "new");
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (differs(pairs[i])) {
      os::create_file(folder.path() / "old" / std::to_string(i), pairs[i].first);
      os::create_file(folder.path() / "new" / std::to_string(i), pairs[i].second);
    }
  }
  const os::ProcessResult result = os::run_git_offline(folder.path(), folder.path() / "no-repository",
                                                       {"diff", "--no-index", "--text", "--", "old", "new"});
  Strings* hunks = nullptr;
  for (const std::string_view line : split(result.out, '\n')) {
    if (line.starts_with("diff --git ")) {
      hunks = &diffs.at(static_cast<std::size_t>(parse_int(line.substr(line.rfind('/') + 1)).value()));
    } else if (hunks != nullptr && !line.empty() && (!hunks->empty() || line.starts_with("@@ "))) {
      hunks->emplace_back(line);
    }
  }
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (differs(pairs[i]) && diffs[i].empty()) {
      throw Failure({.code = "cannot-run",
                     .message = "`git diff` failed: " + one_line(result.err),
                     .hint = "check that git works, then run the command again"});
    }
  }
  return diffs;
}

}  // namespace ccgs::diff
