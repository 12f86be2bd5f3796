#pragma once

#include <map>
#include <string>

#include "bundle/bundle.h"
#include "os/disk.h"
#include "plan/plan.h"

namespace ccgs::install {

/// The pack's project files as one project should have them, each with its mode.
[[nodiscard]] plan::WantedPack wanted_in(const os::Path& project, const bundle::Bundle& pack,
                                         const bundle::InstallManifest& installed, Diagnostics& diagnostics);

/// The key of an `Origin` that names the marketplace of a pack's plugin.
inline constexpr const char* kMarketplaceKey = "marketplace";

/// The plugins, by id, that a project's config turns on or off for `pack`, so that exactly one copy of it loads there.
[[nodiscard]] std::map<std::string, bool> plugin_switches(const bundle::Bundle& pack,
                                                          const bundle::InstallManifest& installed);

}  // namespace ccgs::install
