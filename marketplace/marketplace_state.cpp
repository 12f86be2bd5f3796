#include "marketplace/marketplace_state.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>

#include "marketplace/registration.h"
#include "os/environment.h"
#include "util/json.h"

namespace ccgs::marketplace {
namespace {

void read_listing(const os::Path& file, MarketplaceState& found) {
  const File content = os::read_file(file);
  const Json listing = parse_marketplace(content.bytes(), file.string());
  found.name = text_field(listing, {"name"});
  found.plugins = listed_plugins(listing, found.root);
  Strings faults = voiding_faults(listing);
  std::ranges::move(repeated_keys(content.bytes()), std::back_inserter(faults));
  if (without_bom(content.bytes()) != content.bytes()) {
    faults.emplace_back("it starts with a byte-order mark");
  }
  if (!faults.empty()) {
    found.fault = void_diagnostic(file.string(), faults);
  }
}

}  // namespace

bool is_personal(const os::Path& root) { return os::real_path(root) == os::real_path(os::home_directory()); }

std::vector<ListedPlugin> listed_plugins(const Json& listing, const os::Path& root) {
  std::vector<ListedPlugin> plugins;
  std::set<std::string> seen;
  for (const Json& entry : listing["plugins"]) {
    const std::string installation = text_field(entry, {"policy", "installation"});
    ListedPlugin plugin{text_field(entry, {"name"}), source_of(entry),
                        installation.empty() ? "AVAILABLE" : installation, entry_fault(entry, root)};
    if (!plugin.fault && !seen.insert(plugin.name).second) {
      plugin.fault = "an earlier entry has the same name";
    }
    plugins.push_back(std::move(plugin));
  }
  return plugins;
}

MarketplaceState read_marketplace(const os::Path& root) {
  MarketplaceState found{
      .root = os::real_path(root), .file = find_marketplace_file(root), .is_personal = is_personal(root)};
  if (!found.file) {
    found.fault = {
        .code = "no-marketplace",
        .place = {root.string()},
        .message = fmt::format("there is no {} here", kMarketplaceFile),
        .hint = "name the folder that holds .agents, or start a marketplace with `ccgs-pack marketplace add`"};
    return found;
  }
  try {
    read_listing(*found.file, found);
  } catch (const Failure& failure) {
    found.fault = failure.diagnostic();
  }
  // Where the config cannot be read, nothing counts as registered; commands that need it say why.
  succeeds([&] {
    const auto known = find_registered(found.name);
    found.is_registered = known && os::real_path(known->root) == found.root;
  });
  return found;
}

std::vector<MarketplaceState> read_marketplaces(const os::Path& project, Diagnostics& diagnostics) {
  std::vector<MarketplaceState> all;
  const auto include = [&](const os::Path& root) -> MarketplaceState& {
    const auto known = std::ranges::find(all, os::real_path(root), &MarketplaceState::root);
    return known != all.end() ? *known : all.emplace_back(read_marketplace(root));
  };
  for (const os::Path& root : {project, os::home_directory()}) {
    if (find_marketplace_file(root)) {
      include(root);
    }
  }
  diagnostics.attempt([&] {
    for (const Registered& known : registered_marketplaces()) {
      if (known.is_gone) {
        all.push_back({.name = known.name, .root = known.root, .is_registered = true, .fault = gone_diagnostic(known)});
        continue;
      }
      MarketplaceState& found = include(known.root);
      found.is_registered = true;
      found.name = found.name.empty() ? known.name : found.name;
    }
  });
  return all;
}

void warn_of_entries(const MarketplaceState& marketplace, Diagnostics& diagnostics) {
  for (const ListedPlugin& plugin : marketplace.plugins) {
    if (plugin.fault) {
      diagnostics.warning(entry_diagnostic(marketplace.file.value_or("").string(), plugin));
    }
  }
}

Diagnostic void_diagnostic(const std::string& file, const Strings& faults) {
  return {.code = "bad-marketplace",
          .place = {file},
          .message = "Codex cannot use this marketplace: " + join(faults, "; "),
          .hint = "correct that; `marketplace remove` takes out an entry, and --marketplace names a new file"};
}

Diagnostic entry_diagnostic(const std::string& file, const ListedPlugin& plugin) {
  return {.code = "bad-entry",
          .place = {file},
          .message = fmt::format("Codex cannot install `{}`: {}", plugin.name, plugin.fault.value_or("")),
          .hint = "correct the entry, or take it out with `ccgs-pack marketplace remove`"};
}

Diagnostic still_installed(const Strings& ids) {
  const Strings commands = list_of(ids, [](const std::string& id) { return "codex plugin remove " + shell_quote(id); });
  return {.code = "still-installed",
          .message = fmt::format("{} will stay installed, and Codex goes on loading its cached copy", code_list(ids)),
          .hint = "to uninstall, run " + code_list(commands)};
}

}  // namespace ccgs::marketplace
