#pragma once

#include "os/path.h"
#include "plan/plan.h"

namespace ccgs::install {

/// Claude Code reads an `AGENTS.md` that is linked with a `CLAUDE.md`, or that one imports, so no block may go there.
/// Such a block becomes a file of its own. That of the root is also the project's `developer_instructions`.
void move_shared_blocks(plan::WantedPack& wanted, const std::string& pack, const os::Path& project,
                        const bundle::InstallManifest& installed, Diagnostics& diagnostics);

}  // namespace ccgs::install
