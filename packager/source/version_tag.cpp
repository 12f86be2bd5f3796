#include "source/version_tag.h"

#include <string_view>

#include "os/git.h"
#include "util/text.h"

namespace ccgs::source {
namespace {

/// Empty if git fails.
std::string output_of(const os::Path& repository, const Strings& arguments) {
  const os::ProcessResult result = os::run_git_offline(repository.parent_path(), repository, arguments);
  return result.status == 0 ? std::string(trim(result.out)) : "";
}

/// After `git tag v1.0 v1.0-rc1` the tag object keeps its first name, and git describes it as `v1.0-rc1-0-gHASH`.
std::string outer_name(const os::Path& repository, const std::string& described) {
  const std::string tags = output_of(
      repository, {"for-each-ref", "--format=%(refname:lstrip=2) %(tag)", "refs/tags/v[0-9]*", "refs/tags/[0-9]*"});
  const std::string inner = described.substr(0, described.rfind('-', described.rfind("-g") - 1));
  std::string found;
  for (const std::string_view line : split_lines(tags)) {
    const auto names = split(line, ' ');
    if (names.front() == described) {
      return described;
    }
    if (found.empty() && names.back() == inner && names.front() != inner) {
      found = names.front();
    }
  }
  return found.empty() ? described : found;
}

}  // namespace

std::string nearest_version_tag(const os::Path& repository) {
  const std::string described =
      output_of(repository, {"describe", "--tags", "--abbrev=0", "--match=v[0-9]*", "--match=[0-9]*"});
  return contains(described, "-g") ? outer_name(repository, described) : described;
}

}  // namespace ccgs::source
