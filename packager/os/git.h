#pragma once

#include <set>

#include "os/disk.h"
#include "os/process.h"
#include "util/text.h"

/// Runs git in `folder`, blind to any repository that started us, as one does from a hook, and with no hooks.
/// `repository` is the `.git` to use, which need not exist yet. With none, git looks for one from `folder` up.
namespace ccgs::os {

/// A git command with the user's config, which holds their credentials and proxies.
[[nodiscard]] ProcessSpec git_command(const Path& folder, const Path& repository, const Strings& arguments);

/// Runs git with no config but the repository's own, so that every user gets the same bytes. Throws as `run_process`
/// does.
[[nodiscard]] ProcessResult run_git_offline(const Path& folder, const Path& repository, const Strings& arguments);

/// The paths that have `mode` in the output of `ls-tree -z` or `ls-files -z --stage`.
[[nodiscard]] std::set<RelPath> paths_with_mode(std::string_view listing, std::string_view mode);

[[nodiscard]] bool is_work_tree_top(const Path& folder);
/// The nearest top of a work tree from `folder` up, as the disk alone shows it.
[[nodiscard]] std::optional<Path> work_tree_around(const Path& folder);

}  // namespace ccgs::os
