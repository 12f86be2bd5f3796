#pragma once

#include "base/diagnostic.h"
#include "base/disk.h"
#include "base/file_tree.h"
#include "codex/descriptor.h"

namespace ccgs::workflow {

/// Gives each seed that the project lacks the text of the project's own Claude Code copy, translated, if that differs
/// from the source's. A role's memory brings its whole folder. A copy that cannot be used gives a warning.
void add_personal_seeds(install::WantedPack& wanted, const codex::Descriptor& pack, const os::Path& project,
                        Diagnostics& diagnostics);

}  // namespace ccgs::workflow
