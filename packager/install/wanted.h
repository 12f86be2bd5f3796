#pragma once

#include "bundle/bundle.h"
#include "os/disk.h"
#include "plan/plan.h"

namespace ccgs::install {

/// The pack's project files as one project should have them, each with its mode.
[[nodiscard]] plan::WantedPack wanted_in(const os::Path& project, const bundle::Bundle& pack,
                                         const bundle::InstallManifest& installed, Diagnostics& diagnostics);

}  // namespace ccgs::install
