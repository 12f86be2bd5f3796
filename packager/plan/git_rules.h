#pragma once

#include <set>
#include <string>

#include "plan/plan.h"

/// The blocks in `.gitignore` and `.gitattributes` files by which a pack comes whole out of a commit and a clone.
namespace ccgs::plan {

/// Adds the blocks to `pack`. They keep `pack.untracked` out of git, and the pack's other files in `.codex` and
/// `.agents` in it, with their line ends. A path in `left_ignored` stays subject to the project's own rules.
void add_git_rules(WantedPack& pack, const std::string& name, const std::set<RelPath>& left_ignored = {});

/// The `.gitignore` that has the rule for `path`: the one in its top folder.
[[nodiscard]] RelPath ignore_file_of(const RelPath& path);
/// The pattern for exactly `path`, in that file.
[[nodiscard]] std::string ignore_pattern(const RelPath& path);

/// Whether `path`, or a folder above it, is among `listed`.
[[nodiscard]] bool is_covered(const RelPath& path, const std::set<RelPath>& listed);

}  // namespace ccgs::plan
