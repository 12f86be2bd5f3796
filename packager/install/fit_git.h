#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "install/wanted.h"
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

/// Decides which of `wanted` stays out of the project's git, and adds the rules for that and for the rest.
/// Throws a `Failure` (private-tracked).
void fit_git(plan::WantedPack& wanted, const bundle::Bundle& pack, const os::Path& project,
             const bundle::InstallManifest& installed, Diagnostics& diagnostics);

/// A diagnostic for each pack in `manifest` whose hooks Codex will not load, because `project` is a linked worktree and
/// the hooks file of its main checkout lacks them.
[[nodiscard]] std::vector<Diagnostic> worktree_problems(const os::Path& project,
                                                        const bundle::InstallManifest& manifest);

}  // namespace ccgs::install
