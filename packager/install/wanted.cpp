#include "install/wanted.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "codex/codex_config.h"
#include "codex/codex_home.h"
#include "edit/marker_block.h"
#include "install/fit_git.h"
#include "install/model_binding.h"
#include "install/plugin_store.h"
#include "install/seeds.h"
#include "install/shared_blocks.h"
#include "model/shared_instructions.h"
#include "os/git.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/toml.h"

namespace ccgs::install {
namespace {

/// Codex loads the project's own part of an AGENTS.md too, so a block need not repeat it.
void spare_held_instructions(plan::WantedPack& wanted, const os::Path& project) {
  for (auto& [path, one] : wanted.files) {
    if (one.mode != bundle::Mode::marker_block || path.name() != "AGENTS.md") {
      continue;
    }
    const os::Path file = project / path.str();
    // The plan reports a file that cannot be read.
    if (const auto own = unless_it_fails([&] { return os::read_file(file); })) {
      one.file = File(model::without_held_passages(one.file.bytes(), edit::without_pack_blocks(own->bytes())));
    }
  }
}

struct UserConfig {
  std::string file;
  Json table;  // null if the file is broken
  bool is_broken = false;

  explicit UserConfig(const os::Path& path) : file(path.lexically_normal().string()) {
    // Codex refuses to start until a broken config is mended, and the pack's files must be safe then too.
    is_broken = !succeeds([&] { table = parse_toml(os::read_if_present(path).value_or(File()).bytes(), file); });
  }
};

/// Without Codex's proxy a profile's network is open to every host. With it, another profile's is closed.
void fit_network(Json& config, const UserConfig& own, const UserConfig& home, const std::string& pack,
                 Diagnostics& diagnostics) {
  if (field(config, {"features", "network_proxy"}) != true) {
    return;
  }
  for (const UserConfig* user : {&own, &home}) {
    const Json proxy = field(user->table, {"features", "network_proxy"});
    const Json profile = field(user->table, {"default_permissions"});
    const bool is_off = !proxy.is_null() && proxy != true && field(proxy, {"enabled"}) != true;
    std::string cause;
    // A project overrides the home, except that it cannot switch on a proxy that would broker credentials.
    if (user == &home && user->is_broken) {
      cause = "this file cannot be read, and may hold a setting with which Codex would allow every host";
    } else if (is_off && (user == &own || field(proxy, {"credential_broker"}) == true)) {
      cause = "`features.network_proxy` is off here, and without it Codex would allow every host";
    } else if (field(user->table, {"sandbox_workspace_write", "network_access"}) == true) {
      cause = "its list of hosts would also limit your `sandbox_workspace_write.network_access`";
    } else if (user == &own && !profile.is_null() && profile != field(config, {"default_permissions"})) {
      cause = "`default_permissions` here selects another profile";
    }
    if (!cause.empty()) {
      config = bundle::without_network(config);
      diagnostics.warning({.code = "network-off",
                           .place = {user->file},
                           .message = fmt::format("`{}` gets no network in the sandbox, because {}", pack, cause),
                           .hint = "remove that setting and run the command again, or add "
                                   "`--set permissions.network_domains=` to do without"});
      return;
    }
  }
}

/// Whether the project sets `key` itself, and not as the pack would.
bool has_own_value(const Json& config, const Strings& key, const UserConfig& own, const bundle::InstalledFile* record) {
  const bool is_ours = record != nullptr && std::ranges::count(record->entries, key, &edit::Entry::path) > 0;
  const Json present = field(own.table, key);
  return !is_ours && !present.is_null() && present != field(config, key);
}

void fit_limits(Json& config, const UserConfig& own, const bundle::InstalledFile* record) {
  for (const Strings& key : bundle::lifted_limits()) {
    // Codex refuses a file that has this limit under both its names.
    const bool has_older_name = key.front() == "agents" && !field(own.table, {"agents", "max_threads"}).is_null();
    if (has_older_name || has_own_value(config, key, own, record)) {
      config = bundle::without_setting(config, key);
    }
  }
}

void fit_status_line(Json& config, const UserConfig& own, const UserConfig& home, const bundle::InstalledFile* record) {
  const Strings key = {"tui", "status_line"};
  if (field(config, key).is_null()) {
    return;
  }
  const Json plain = bundle::without_status_line(config);
  // So that a teammate's export, or a check in CI, does not put back what one user's export left out.
  const bool was_left_out = record != nullptr && record->sha256 == sha256_hex(toml_text(plain));
  if (was_left_out || has_own_value(config, key, own, record) || !field(home.table, key).is_null()) {
    config = plain;
  }
}

/// Takes out of a pack's config.toml what must give way to the user's own configuration: a second status line or limit,
/// and a network that would not be held to its list of hosts.
void fit_config(plan::WantedPack& wanted, const std::string& pack, const os::Path& project,
                const bundle::InstallManifest& installed, Diagnostics& diagnostics) {
  const RelPath path(bundle::kConfigFile);
  const auto file = wanted.files.find(path);
  if (file == wanted.files.end()) {
    return;
  }
  const auto known = installed.packs.find(pack);
  const bool has_record = known != installed.packs.end() && known->second.files.contains(path);
  const Json offered = parse_toml(file->second.file.bytes(), path.str());
  const UserConfig own(project / path.str());
  const UserConfig home(codex::user_config_file());
  Json config = offered;
  fit_network(config, own, home, pack, diagnostics);
  const bundle::InstalledFile* record = has_record ? &known->second.files.at(path) : nullptr;
  fit_limits(config, own, record);
  fit_status_line(config, own, home, record);
  if (config != offered) {
    file->second.file = File(toml_text(config));
  }
}

/// Only a folder in the same repository, or an archive close by, can be in the same place for a clone. Any other path
/// would tell of this machine.
std::string way_to(const std::string& place, const os::Path& project, bool is_archive) {
  if (!is_absolute_path(place)) {
    return place;
  }
  const os::Path start = (os::real_path(project) / "").parent_path();
  const std::string way = os::Path(place).lexically_relative(start).generic_string();
  const os::Path reach = is_archive ? start.parent_path() : os::work_tree_around(start).value_or(start);
  const std::string inside = os::Path(place).lexically_relative(reach).generic_string();
  return inside.empty() || inside.starts_with("..") ? "" : way;
}

/// Codex loads every file in the rules folder, so the second pack with rules takes a name of its own.
void share_rules_folder(plan::WantedPack& wanted, const std::string& name, const bundle::InstallManifest& installed) {
  const RelPath usual(bundle::kExecRulesFile);
  const RelPath own = usual.parent() / (name + "." + std::string(usual.name()));
  const auto needs_own = [&](const auto& pack) { return pack.second.files.contains(pack.first == name ? own : usual); };
  if (wanted.files.contains(usual) && std::ranges::any_of(installed.packs, needs_own)) {
    auto rules = wanted.files.extract(usual);
    wanted.files.emplace(own, std::move(rules.mapped()));
  }
}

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

/// Puts the switches among the pack's entries in the project's config.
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

}  // namespace

plan::WantedPack wanted_in(const os::Path& project, const bundle::Bundle& pack,
                           const bundle::InstallManifest& installed, Diagnostics& diagnostics) {
  const bundle::Descriptor& descriptor = pack.descriptor;
  plan::WantedPack wanted = plan::wanted_pack(descriptor, pack.project);
  wanted.origin = pack.origin;
  wanted.lock = pack.lock;
  wanted.lock.source = way_to(pack.lock.source, project, !pack.lock.archive.empty());
  for (std::string& layer : wanted.lock.layers) {
    layer = way_to(layer, project, /*is_archive=*/false);
  }
  if (const auto sums = wanted.files.find(bundle::source_sums_path(pack.name())); sums != wanted.files.end()) {
    // Whatever a merge of two branches left there, the present sums are the right ones.
    sums->second.carry_over = [](const std::string&, const std::string&, const std::string& now) {
      return std::optional(now);
    };
  }
  add_personal_seeds(wanted, descriptor, project, diagnostics);
  withhold_seeds(wanted, descriptor, project, installed, diagnostics);
  spare_deleted_seeds(wanted, descriptor.pack, project, installed);
  spare_held_instructions(wanted, project);
  share_rules_folder(wanted, descriptor.pack, installed);
  move_shared_blocks(wanted, descriptor.pack, project, installed, diagnostics);
  bind_models(wanted, descriptor, project);
  add_plugin_switches(wanted, plugin_switches(pack, installed));
  fit_config(wanted, descriptor.pack, project, installed, diagnostics);
  fit_git(wanted, pack, project, installed, diagnostics);
  return wanted;
}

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

}  // namespace ccgs::install
