#pragma once

#include <optional>
#include <string>
#include <vector>

#include "marketplace/marketplace_file.h"
#include "util/diagnostic.h"

/// Marketplaces as Codex will see them. Nothing here writes, fetches or runs Codex.
namespace ccgs::marketplace {

struct ListedPlugin {
  std::string name;
  EntrySource source;
  std::string installation;
  std::optional<std::string> fault;
};

struct MarketplaceState {
  std::string name;
  os::Path root;
  std::optional<os::Path> file;
  bool is_personal = false;
  bool is_registered = false;
  std::optional<Diagnostic> fault;  // why Codex sees none of its plugins
  std::vector<ListedPlugin> plugins;
};

[[nodiscard]] bool is_personal(const os::Path& root);
[[nodiscard]] std::vector<ListedPlugin> listed_plugins(const Json& listing, const os::Path& root);

[[nodiscard]] MarketplaceState read_marketplace(const os::Path& root);
/// The marketplaces of `project` and the home folder where they exist, then the other registered ones.
[[nodiscard]] std::vector<MarketplaceState> read_marketplaces(const os::Path& project, Diagnostics& diagnostics);

/// Warns of each entry that Codex cannot use.
void warn_of_entries(const MarketplaceState& marketplace, Diagnostics& diagnostics);
[[nodiscard]] Diagnostic void_diagnostic(const std::string& file, const Strings& faults);
[[nodiscard]] Diagnostic entry_diagnostic(const std::string& file, const ListedPlugin& plugin);

[[nodiscard]] Diagnostic still_installed(const Strings& ids);

}  // namespace ccgs::marketplace
