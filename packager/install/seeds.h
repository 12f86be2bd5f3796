#pragma once

#include "os/disk.h"
#include "plan/plan.h"
#include "util/diagnostic.h"
#include "util/file_tree.h"

namespace ccgs::install {

/// Gives each seed that the project lacks the text of the project's own Claude Code copy, translated, if that differs
/// from the source's. A role's memory brings its whole folder. A copy that cannot be used gives a warning.
void add_personal_seeds(plan::WantedPack& wanted, const bundle::Descriptor& pack, const os::Path& project,
                        Diagnostics& diagnostics);

/// Takes out each seed that the descriptor keeps from a project like this one.
void withhold_seeds(plan::WantedPack& wanted, const bundle::Descriptor& pack, const os::Path& project,
                    const bundle::InstallManifest& installed, Diagnostics& diagnostics);

/// Marks the seeds that are in the manifest, and that a clone would therefore have if nobody had deleted them.
void spare_deleted_seeds(plan::WantedPack& wanted, const std::string& pack, const os::Path& project,
                         const bundle::InstallManifest& installed);

}  // namespace ccgs::install
