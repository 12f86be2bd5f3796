#include "commands/marketplace.h"

namespace ccgs::commands {

std::vector<marketplace::MarketplaceState> list_marketplaces(const os::Path& root, bool only_root,
                                                             Diagnostics& diagnostics) {
  auto all =
      only_root ? std::vector{marketplace::read_marketplace(root)} : marketplace::read_marketplaces(root, diagnostics);
  for (const marketplace::MarketplaceState& found : all) {
    if (found.fault && only_root && !found.file) {
      throw Failure(*found.fault);
    }
    if (found.fault) {
      diagnostics.warning(*found.fault);
    }
    marketplace::warn_of_entries(found, diagnostics);
  }
  return all;
}

marketplace::Edit unlist_plugin(const std::string& name, const marketplace::EditOptions& options,
                                Diagnostics& diagnostics) {
  marketplace::Edit edit = marketplace::remove_entry(name, options, diagnostics);
  const std::string id = name + "@" + edit.marketplace;
  // The entry is gone by now, and Codex loads no plugin while its config cannot be read.
  const auto installed = unless_it_fails([&] { return marketplace::installed_from(edit.marketplace); });
  if (installed && has_item(*installed, id)) {
    diagnostics.warning(marketplace::still_installed({id}));
  }
  return edit;
}

marketplace::MarketplaceState register_root(const os::Path& root, bool dry_run, Diagnostics& diagnostics) {
  marketplace::MarketplaceState found = marketplace::read_marketplace(root);
  if (found.fault) {
    throw Failure(*found.fault);
  }
  marketplace::warn_of_entries(found, diagnostics);
  if (dry_run) {
    marketplace::check_name_is_free(found.root, found.name);
  } else {
    marketplace::register_marketplace(found.root, found.name);
  }
  for (const marketplace::Registered& other : marketplace::registered_marketplaces()) {
    if (other.is_gone && other.name != found.name) {
      diagnostics.warning(marketplace::gone_diagnostic(other));
    }
  }
  return found;
}

Unregistered unregister(const std::string& name_or_folder, bool dry_run, Diagnostics& diagnostics) {
  Unregistered result{.was = marketplace::registered_as(name_or_folder)};
  result.still_installed = marketplace::installed_from(result.was.name);
  if (!dry_run) {
    marketplace::unregister_marketplace(result.was.name);
  }
  if (!result.still_installed.empty()) {
    diagnostics.warning(marketplace::still_installed(result.still_installed));
  }
  return result;
}

}  // namespace ccgs::commands
