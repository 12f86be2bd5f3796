#include "source/server_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "codex/codex_home.h"
#include "model/names.h"
#include "os/disk.h"

namespace ccgs::source {
namespace {

struct NamedServer {
  std::string pack;
  std::string name;
  std::function<Json()> table;  // which can take emitting a pack
  bool is_in_project = false;   // and so the same for the whole team
};

using NamedServers = std::vector<NamedServer>;

void add_project_servers(const os::Path& project, NamedServers& servers) {
  const auto file = os::read_if_present(project / bundle::kManifestFile);
  for (const auto& [pack, record] :
       file ? bundle::parse_manifest(file->bytes(), "").packs : bundle::InstallManifest().packs) {
    const auto config = record.files.find(RelPath(bundle::kConfigFile));
    for (const edit::Entry& entry :
         config == record.files.end() ? std::vector<edit::Entry>() : config->second.entries) {
      if (entry.path.size() == 2 && entry.path.front() == "mcp_servers") {
        servers.push_back(
            {pack, entry.path.back(), [value = entry.value] { return Json::parse(value, nullptr, false); }, true});
      }
    }
  }
}

void add_plugin_servers(const codex::EnabledPlugin& plugin, NamedServers& servers) {
  const auto file = os::read_if_present(plugin.folder / bundle::kPluginServers);
  const Json tables = file ? bundle::servers_in(*file) : Json::object();
  for (const auto& server : tables.items()) {
    servers.push_back({plugin.manifest.name, server.key(), [table = server.value()] { return table; }});
  }
}

NamedServers installed_servers(const SourceOptions& options) {
  NamedServers servers;
  if (options.purpose != Purpose::install) {
    return servers;
  }
  // The install itself reports a file that it needs and cannot read.
  for (const os::Path& project : options.projects.empty() ? std::vector<os::Path>{"."} : options.projects) {
    succeeds([&] { add_project_servers(project, servers); });
    succeeds([&] {
      std::ranges::for_each(codex::enabled_plugins(project),
                            [&](const auto& one) { add_plugin_servers(one, servers); });
    });
  }
  return servers;
}

Json server_in(const bundle::Bundle& pack, const std::string& name) {
  return field(pack.is_plugin() ? pack.plugin_servers() : pack.project_servers(), {name});
}

Json draft_server(const LoadedPack& loaded, const std::string& name) {
  Diagnostics unheard;  // the pack is emitted again, and its problems are reported then
  Json table;
  unheard.attempt([&] { table = server_in(emit_pack(loaded, bundle::Layout::loose, unheard), name); });
  return table;
}

/// The other pack whose server would take the place of this one, or lose its own. Codex reads `-` and `_` alike.
const NamedServer* rival_of(const NamedServer& own, const NamedServers& others) {
  const bool is_settled = std::ranges::any_of(others, [&](const NamedServer& one) {
    return one.is_in_project && one.pack == own.pack && one.name == own.name;
  });
  const auto rival = std::ranges::find_if(others, [&](const NamedServer& other) {
    // One person's plugin renames nothing that a team has committed.
    if (other.pack == own.pack || replace_all(other.name, "-", "_") != replace_all(own.name, "-", "_") ||
        (is_settled && !other.is_in_project)) {
      return false;
    }
    const Json table = other.table();
    return table.contains("cwd") || nlohmann::json(table) != nlohmann::json(own.table());
  });
  return rival == others.end() ? nullptr : &*rival;
}

}  // namespace

void keep_servers_apart(std::vector<LoadedPack>& packs, const SourceOptions& options, Diagnostics& diagnostics) {
  if (std::ranges::all_of(packs, [](const LoadedPack& loaded) { return loaded.pack.servers.empty(); })) {
    return;
  }
  NamedServers others = installed_servers(options);
  for (LoadedPack& loaded : packs) {
    const std::string& pack = loaded.pack.identity.name;
    for (model::McpServer& server : loaded.pack.servers) {
      const auto table = [&loaded, &server] { return draft_server(loaded, server.name); };
      const std::string apart = model::plain_name(pack + "-" + server.name);
      const NamedServer* rival = rival_of({pack, server.name, table}, others);
      const bool was_apart =
          std::ranges::any_of(others, [&](const NamedServer& one) { return one.pack == pack && one.name == apart; });
      if (rival != nullptr && !was_apart) {
        diagnostics.warning(
            {.code = "duplicate-name",
             .place = {loaded.prefix + server.origin.file, server.origin.line},
             .message = fmt::format("`{}` has a different server `{}`, so this one is named `{}`", rival->pack,
                                    rival->name, apart),
             .hint = "the pack's texts and hooks follow; to choose the name yourself, rename it in the source"});
      }
      if ((rival != nullptr || was_apart) &&
          std::ranges::count(loaded.pack.servers, apart, &model::McpServer::name) == 0) {
        server.name = apart;
        loaded.pack.report.record({server.origin, server.item, model::Fate::rewritten, "",
                                   fmt::format("It is named `{}`, because another pack had its name.", apart)});
      }
      others.push_back({pack, server.name, table, true});
    }
  }
}

void check_server_names(const bundle::Bundle& release, const SourceOptions& options, Diagnostics& diagnostics) {
  const Json own = unless_it_fails([&] {
                     return release.is_plugin() ? release.plugin_servers() : release.project_servers();
                   }).value_or(Json::object());
  const NamedServers others = own.empty() ? NamedServers() : installed_servers(options);
  for (const auto& server : own.items()) {
    if (const NamedServer* rival = rival_of({release.name(), server.key(), [&] { return server.value(); }}, others)) {
      diagnostics.warning({.code = "duplicate-name",
                           .message = fmt::format("`{}` and `{}` each have a server `{}`, and Codex starts only one",
                                                  rival->pack, release.name(), server.key()),
                           .hint = "install one of the two from its source, which gives its server another name"});
    }
  }
}

}  // namespace ccgs::source
