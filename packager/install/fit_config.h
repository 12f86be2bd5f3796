#pragma once

#include "install/wanted.h"

namespace ccgs::install {

/// Takes out of a pack's config.toml what must give way to the user's own configuration: a second status line, and a
/// network that would not be held to its list of hosts.
void fit_config(plan::WantedPack& wanted, const std::string& pack, const os::Path& project,
                const bundle::InstallManifest& installed, Diagnostics& diagnostics);

}  // namespace ccgs::install
