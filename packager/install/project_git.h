#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "os/disk.h"
#include "util/text.h"

namespace ccgs::install {

struct IgnoreRule {
  std::string file;  // from the top of the repository, or absolute
  std::string pattern;
};

/// What git says of a project's paths. In a project without git, nothing is tracked or ignored. Each call throws a
/// `Failure` (cannot-run) if git fails in a repository.
class ProjectGit {
 public:
  explicit ProjectGit(const os::Path& project);

  [[nodiscard]] std::set<RelPath> tracked(const std::set<RelPath>& paths) const;
  /// The `paths` that `git add` would leave out, whether they exist or not.
  [[nodiscard]] std::map<RelPath, IgnoreRule> ignored(const std::set<RelPath>& paths) const;
  /// If the project is in a linked worktree, its folder in the main checkout. A bare repository has none.
  [[nodiscard]] const std::optional<os::Path>& main_checkout() const { return main_checkout_; }

 private:
  [[nodiscard]] Strings ask(const Strings& arguments, std::string input = "") const;

  os::Path project_;
  bool has_repository_ = false;
  std::optional<os::Path> main_checkout_;
};

}  // namespace ccgs::install
