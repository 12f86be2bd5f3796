#include "doctor/project_facts.h"

#include <algorithm>

#include "install/command_hints.h"
#include "install/plugin_store.h"
#include "install/uninstall.h"
#include "install/wanted.h"
#include "os/disk.h"
#include "os/environment.h"
#include "util/toml.h"

namespace ccgs::doctor {
namespace {

os::Path project_of(const os::Path& folder) {
  const std::vector<os::Path> folders = codex::project_folders(folder);
  const auto found = std::find_if(folders.rbegin(), folders.rend(), [](const os::Path& path) {
    return os::leads_to_folder(path / bundle::kManifestFolder);
  });
  return found == folders.rend() ? folders.back() : *found;
}

std::optional<bundle::Descriptor> descriptor_in(const os::Path& root, const std::string& pack, bundle::Layout layout,
                                                Diagnostics& problems) {
  std::optional<bundle::Descriptor> descriptor;
  problems.attempt([&] {
    const os::Path path = root / bundle::descriptor_path(pack, layout).str();
    if (const auto file = os::read_if_present(path)) {
      descriptor = bundle::parse_descriptor(file->bytes(), path.string());
    }
  });
  return descriptor;
}

/// The set-up skill may not know the marketplace; then it is that of the copy that is on.
std::string id_of(const std::string& name, const bundle::Origin& origin, const ProjectFacts& facts) {
  if (origin.contains(install::kMarketplaceKey)) {
    return name + "@" + origin.at(install::kMarketplaceKey);
  }
  const auto on = std::ranges::find_if(facts.enabled, [&](const auto& it) { return it.id.starts_with(name + "@"); });
  return on == facts.enabled.end() ? install::PluginId{name}.str() : on->id;
}

void add_listed_packs(ProjectFacts& facts) {
  for (const auto& [name, record] : facts.files.before.packs) {
    const auto layout =
        record.layout == name_of(bundle::Layout::plugin) ? bundle::Layout::plugin : bundle::Layout::loose;
    ExaminedPack pack{
        .descriptor = descriptor_in(facts.project, name, layout, facts.file_problems)
                          .value_or(bundle::Descriptor{.pack = name, .version = record.version, .layout = layout}),
        .record = record,
        .project = facts.project};
    if (layout == bundle::Layout::plugin) {
      pack.plugin_id = id_of(name, record.origin, facts);
      pack.cached = codex::cached_plugin(pack.plugin_id);
      pack.is_on = std::ranges::count(facts.enabled, pack.plugin_id, &codex::EnabledPlugin::id) > 0;
    }
    facts.packs.push_back(std::move(pack));
  }
}

void add_plugin_only_packs(ProjectFacts& facts) {
  for (const codex::EnabledPlugin& plugin : facts.enabled) {
    const std::string name = plugin.id.substr(0, plugin.id.find('@'));
    if (std::ranges::count(facts.packs, name, &ExaminedPack::name) > 0) {
      continue;
    }
    auto descriptor =
        descriptor_in(plugin.folder / bundle::kProjectFiles, name, bundle::Layout::plugin, facts.file_problems);
    if (!descriptor && install::stored_id(plugin.id)) {
      descriptor = {.pack = name, .layout = bundle::Layout::plugin, .scope = model::Scope::everywhere};
    }
    if (descriptor) {
      facts.packs.push_back({.descriptor = *descriptor, .plugin_id = plugin.id, .cached = plugin});
    }
  }
}

void add_commands(const Json& node, Strings& commands) {
  if (const std::string command = text_field(node, {"command"}); !command.empty()) {
    commands.push_back(command);
  } else if (text_field(node, {"type"}) == "mcp_tool") {
    commands.emplace_back();  // it counts as a hook, and has no command
  } else if (node.is_structured()) {
    for (const Json& child : node) {
      add_commands(child, commands);
    }
  }
}

os::Path real_home() { return os::real_path(codex::codex_home()); }

/// Codex resolves the files that a config names from that config's folder.
void anchor_files(Json& table) {
  for (const auto& [key, value] : table.items()) {
    if (value.is_object() && key != "env") {
      anchor_files(value);
    } else if (value.is_string() && (key.ends_with("_file") || key == "model_catalog_json")) {
      const std::string path = value.get<std::string>();
      value = path.starts_with("~/") ? (os::home_directory() / path.substr(2)).string() : (real_home() / path).string();
    }
  }
}

Json config_for_copy() {
  Json config = codex::read_toml(codex::user_config_file());
  if (config.is_null()) {
    return Json::object();
  }
  // These make Codex fetch, report, open the keyring or write outside its home. Cached plugins load without them.
  for (const char* key : {"marketplaces", "otel", "sqlite_home", "log_dir", "cli_auth_credentials_store"}) {
    config.erase(key);
  }
  anchor_files(config);
  return config;
}

/// The answer for the one folder that was asked about.
Json only_entry(const Json& reply) {
  const Json data = field(reply, {"data"});
  return data.empty() ? Json() : data.front();
}

}  // namespace

std::vector<edit::Entry> ExaminedPack::entries(std::string_view file) const {
  const RelPath path(file);
  return record && record->files.contains(path) ? record->files.at(path).entries : std::vector<edit::Entry>();
}

Strings ExaminedPack::hook_commands() const {
  Strings commands;
  for (const edit::Entry& entry : entries(bundle::kHooksFile)) {
    add_commands(Json::parse(entry.value, nullptr, false), commands);
  }
  if (const auto file = cached ? os::read_if_present(cached->folder / bundle::kPluginHooksFile) : std::nullopt) {
    add_commands(Json::parse(file->bytes(), nullptr, false), commands);
  }
  return commands;
}

Json ExaminedPack::servers() const {
  const auto file = cached ? os::read_if_present(cached->folder / bundle::kPluginServers) : std::nullopt;
  Json servers = file ? bundle::servers_in(*file) : Json::object();
  for (const edit::Entry& entry : entries(bundle::kConfigFile)) {
    if (entry.path.size() == 2 && entry.path.front() == "mcp_servers") {
      servers[entry.path.back()] = Json::parse(entry.value, nullptr, false);
    }
  }
  return servers;
}

std::string ExaminedPack::repair(std::string_view flags) const {
  return install::rerun_hint(descriptor.layout, name(), project, flags);
}

ProjectFacts gather_facts(const os::Path& folder, bool live) {
  if (!os::leads_to_folder(folder)) {
    throw install::not_a_project(folder, "there is no such folder");
  }
  ProjectFacts facts{.project = project_of(folder)};
  facts.file_problems.attempt([&] { facts.files = install::inspect(facts.project, facts.file_problems); });
  facts.enabled = codex::enabled_plugins(facts.project);
  add_listed_packs(facts);
  add_plugin_only_packs(facts);
  if (!facts.packs.empty() && codex::find_codex()) {
    facts.view_problems.attempt([&] { facts.view = std::make_unique<CodexView>(facts.project, live); });
  }
  return facts;
}

CodexView::CodexView(os::Path project, bool live)
    : project_(std::move(project)),
      dead_end_("text/plain", [](const os::LoopbackServer::Request&) { return std::string(); }),
      home_(os::real_path(scratch_.path()), dead_end_.url()) {
  Json config = config_for_copy();
  copy_home();
  write_config(config);
  ask(live);
  const Json all = layers();
  is_trusted_ = std::none_of(all.begin(), all.end(), [&](const Json& layer) {
    return text_field(layer, {"name", "dotCodexFolder"}) == (project_ / ".codex").string() &&
           !field(layer, {"disabledReason"}).is_null();
  });
  if (!is_trusted_) {
    config.merge_patch({{"projects", {{project_.string(), {{"trust_level", "trusted"}}}}}});
    write_config(config);
    ask(live);
  }
}

os::Path CodexView::copy() const { return os::real_path(scratch_.path()) / "home/.codex"; }

void CodexView::copy_home() const {
  std::vector<os::Path> parts = {".hook-trust", "models_cache.json"};
  for (const codex::EnabledPlugin& plugin : codex::enabled_plugins(project_)) {
    const auto id = split(plugin.id, '@');
    parts.push_back(os::Path("plugins/cache") / id.back() / id.front());
  }
  for (const os::Path& part : parts) {
    if (os::target_status(real_home() / part).kind != os::Kind::missing) {
      os::copy_tree(os::real_path(real_home() / part), copy() / part);
    }
  }
}

void CodexView::write_config(const Json& config) const {
  // A skill's switch may name its file in the cache.
  const std::string text =
      replace_all(toml_text(config), (real_home() / "plugins/cache").string(), (copy() / "plugins/cache").string());
  os::write_files(copy(), {{RelPath("config.toml"), File(text)}});
}

void CodexView::ask(bool live) {
  codex::AppServer server(home_, project_);
  const Json folders = {{"cwds", Json::array({project_.string()})}};
  config_ = server.call("config/read", {{"cwd", project_.string()}, {"includeLayers", true}});
  hooks_ = only_entry(server.call("hooks/list", folders));
  if (live) {
    skills_ = only_entry(server.call("skills/list", folders));
  }
  server.shut_down();
  warnings_ = server.notified("configWarning");
}

os::ProcessResult CodexView::run(const Strings& args) const { return os::run_process(home_.codex(project_, args)); }

std::string CodexView::as_at_home(std::string_view text) const {
  return replace_all(text, copy().string(), real_home().string());
}

}  // namespace ccgs::doctor
