#pragma once

#include <string>
#include <vector>

#include "marketplace/listing_edit.h"
#include "marketplace/marketplace_state.h"
#include "marketplace/registration.h"
#include "util/text.h"

/// The `marketplace` commands that take more than one step. Each throws a `Failure`, and warns of what is left broken.
namespace ccgs::commands {

/// The marketplace of `root` and, unless `only_root`, also the personal one and all that are registered.
[[nodiscard]] std::vector<marketplace::MarketplaceState> list_marketplaces(const os::Path& root, bool only_root,
                                                                           Diagnostics& diagnostics);

[[nodiscard]] marketplace::Edit unlist_plugin(const std::string& name, const marketplace::EditOptions& options,
                                              Diagnostics& diagnostics);

/// Returns the marketplace as it was before.
[[nodiscard]] marketplace::MarketplaceState register_root(const os::Path& root, bool dry_run, Diagnostics& diagnostics);

struct Unregistered {
  marketplace::Registered was;
  Strings still_installed;
};
[[nodiscard]] Unregistered unregister(const std::string& name_or_folder, bool dry_run, Diagnostics& diagnostics);

}  // namespace ccgs::commands
