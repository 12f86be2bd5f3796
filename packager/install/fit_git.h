#pragma once

#include "install/project_git.h"
#include "install/wanted.h"

namespace ccgs::install {

/// Decides which of `wanted` stays out of the project's git, and adds the rules for that and for the rest.
/// Throws a `Failure` (private-tracked).
void fit_git(plan::WantedPack& wanted, const bundle::Bundle& pack, const os::Path& project,
             const bundle::InstallManifest& installed, Diagnostics& diagnostics);

/// A diagnostic for each pack in `manifest` whose hooks Codex will not load, because `project` is a linked worktree and
/// the hooks file of its main checkout lacks them.
[[nodiscard]] std::vector<Diagnostic> worktree_problems(const os::Path& project,
                                                        const bundle::InstallManifest& manifest);

}  // namespace ccgs::install
