#include "install/plugin_switches.h"

#include "codex/codex_config.h"
#include "install/plugin_store.h"
#include "util/toml.h"

namespace ccgs::install {
namespace {

/// What an earlier run switched off stays off, so that a teammate without that plugin gets the same files.
void keep_off(const bundle::InstalledPack& before, std::map<std::string, bool>& switches) {
  if (const auto config = before.files.find(RelPath(bundle::kConfigFile)); config != before.files.end()) {
    for (const edit::Entry& entry : config->second.entries) {
      if (entry.path.size() == 3 && entry.path.front() == "plugins" && entry.value == "false") {
        switches[entry.path[1]] = false;
      }
    }
  }
}

}  // namespace

std::map<std::string, bool> plugin_switches(const bundle::Bundle& pack, const bundle::InstallManifest& installed) {
  const std::string& name = pack.descriptor.pack;
  const bool is_plugin = pack.descriptor.layout == bundle::Layout::plugin;
  std::map<std::string, bool> switches;
  bool leaves_plugin = false;
  if (const auto known = installed.packs.find(name); known != installed.packs.end()) {
    const bundle::InstalledPack& before = known->second;
    keep_off(before, switches);
    leaves_plugin = !is_plugin && before.layout == name_of(bundle::Layout::plugin);
    if (leaves_plugin && before.origin.contains(kMarketplaceKey)) {
      switches[name + "@" + before.origin.at(kMarketplaceKey)] = false;
    }
  }
  if (is_plugin || leaves_plugin) {
    for (const std::string& id : codex::CodexConfig().enabled_ids(name)) {
      switches[id] = false;
    }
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

void add_plugin_switches(plan::WantedPack& wanted, const std::map<std::string, bool>& switches) {
  if (switches.empty()) {
    return;
  }
  const RelPath path(bundle::kConfigFile);
  File& file = wanted.files.try_emplace(path, plan::WantedFile{bundle::Mode::entries, File()}).first->second.file;
  Json config = parse_toml(file.bytes(), path.str());
  for (const auto& [id, enabled] : switches) {
    config["plugins"][id]["enabled"] = enabled;
  }
  file = File(toml_text(config));
}

}  // namespace ccgs::install
