#include "workflow/plugin_switches.h"

#include "base/toml.h"
#include "workflow/codex_config.h"
#include "workflow/plugin_store.h"

namespace ccgs::workflow {
namespace {

/// What an earlier run switched off stays off, so that a teammate without that plugin gets the same files.
void keep_off(const install::InstalledPack& before, std::map<std::string, bool>& switches) {
  if (const auto config = before.files.find(RelPath(codex::kConfigFile)); config != before.files.end()) {
    for (const install::Entry& entry : config->second.entries) {
      if (entry.path.size() == 3 && entry.path.front() == "plugins" && entry.value == "false") {
        switches[entry.path[1]] = false;
      }
    }
  }
}

}  // namespace

std::map<std::string, bool> plugin_switches(const Installable& pack, const install::InstallManifest& installed) {
  const std::string& name = pack.descriptor.pack;
  const bool is_plugin = pack.descriptor.layout == codex::Layout::plugin;
  std::map<std::string, bool> switches;
  bool leaves_plugin = false;
  if (const auto known = installed.packs.find(name); known != installed.packs.end()) {
    const install::InstalledPack& before = known->second;
    keep_off(before, switches);
    leaves_plugin = !is_plugin && before.layout == name_of(codex::Layout::plugin);
    if (leaves_plugin && before.origin.contains(kMarketplaceKey)) {
      switches[name + "@" + before.origin.at(kMarketplaceKey)] = false;
    }
  }
  if (is_plugin || leaves_plugin) {
    Diagnostics().attempt([&] {
      for (const std::string& id : CodexConfig().enabled_ids(name)) {
        switches[id] = false;
      }
    });
  }
  if (is_plugin && pack.origin.contains(kMarketplaceKey)) {
    const std::string id = name + "@" + pack.origin.at(kMarketplaceKey);
    switches.erase(id);
    const auto stored = stored_id(id);
    if (pack.descriptor.scope == model::Scope::project || (stored && !stored->is_usual())) {
      switches[id] = true;
    }
  }
  return switches;
}

void add_plugin_switches(install::WantedPack& wanted, const std::map<std::string, bool>& switches) {
  if (switches.empty()) {
    return;
  }
  const RelPath path(codex::kConfigFile);
  File& file = wanted.files.try_emplace(path, install::WantedFile{install::Mode::entries, File()}).first->second.file;
  Json config = parse_toml(file.bytes(), path.str());
  for (const auto& [id, enabled] : switches) {
    config["plugins"][id]["enabled"] = enabled;
  }
  file = File(toml_text(config));
}

}  // namespace ccgs::workflow
