#pragma once

#include <map>
#include <string>

#include "install/wanted.h"

namespace ccgs::install {

/// The key of an `Origin` that names the marketplace of a pack's plugin.
inline constexpr const char* kMarketplaceKey = "marketplace";

/// The plugins, by id, that a project's config turns on or off for `pack`, so that exactly one copy of it loads there.
[[nodiscard]] std::map<std::string, bool> plugin_switches(const bundle::Bundle& pack,
                                                          const bundle::InstallManifest& installed);

/// Puts them among the pack's entries in that config.
void add_plugin_switches(plan::WantedPack& wanted, const std::map<std::string, bool>& switches);

}  // namespace ccgs::install
