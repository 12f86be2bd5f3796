#include "diff/config_items.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bundle/descriptor.h"
#include "bundle/layout.h"
#include "edit/values.h"

namespace ccgs::diff {
namespace {

using edit::dotted;
using edit::is_within;
using Leaves = std::map<Strings, Json>;

void collect(Leaves& leaves, const Json& value, const Strings& path) {
  if (!value.is_object()) {
    leaves[path] = value;
    return;
  }
  for (const auto& entry : value.items()) {
    collect(leaves, entry.value(), edit::child_of(path, entry.key()));
  }
}

Leaves leaves_of(const Json& value) {
  Leaves leaves;
  collect(leaves, value, {});
  return leaves;
}

void add_value(Items& items, Kind kind, const std::string& name, const Json& value) {
  put(items, kind, name, {name, {"value = " + value.dump()}});
}

/// Takes what it understands of the profile in force out of `leaves`.
void add_profile(Items& items, Leaves& leaves, const std::string& name) {
  const auto take = [&](const Strings& path, const Json& value) {
    return leaves.contains(path) && leaves.at(path) == value && leaves.erase(path) > 0;
  };
  if (!take({"permissions", name, "extends"}, ":workspace")) {
    return;
  }
  take({"default_permissions"}, name);
  leaves.erase({"permissions", name, "filesystem", "glob_scan_max_depth"});
  const bool has_network = take({"permissions", name, "network", "enabled"}, true);
  if (!take({"features", "network_proxy"}, true) && has_network) {
    put(items, Kind::network, "every host", {"every host"});
  }
  for (const auto& entry : Leaves(leaves)) {
    const Strings& path = entry.first;
    const Strings table = edit::parent_of(path);
    const bool is_path = table == Strings{"permissions", name, "filesystem", ":workspace_roots"};
    if (is_path && take(path, "write")) {
      put(items, Kind::writable_path, path.back(), {path.back().empty() ? "." : path.back()});
    } else if (is_path && take(path, "deny")) {
      put(items, Kind::denied_read, path.back(), {path.back()});
    } else if (table == Strings{"permissions", name, "network", "domains"} && take(path, "allow")) {
      put(items, Kind::network, path.back(), {path.back()});
    }
  }
}

}  // namespace

void add_servers(Items& items, const Json& servers, const bundle::Bundle& files) {
  for (const auto& entry : servers.items()) {
    Item item{entry.key()};
    Json rest = entry.value();
    if (rest.contains("command")) {
      item.details.push_back("runs " + bundle::read_server_command(rest, files.name(), files.layout()));
      rest.erase("command");
      rest.erase("args");
    }
    for (const auto& [path, value] : leaves_of(rest)) {
      item.details.push_back(fmt::format("{} = {}", dotted(path), value.dump()));
    }
    put(items, Kind::server, entry.key(), item);
  }
}

void add_config(Items& items, const Json& config, const bundle::Bundle& files) {
  static const std::vector<Strings> kHarmless = {
      {"mcp_servers"}, {"project_doc_max_bytes"}, {"tui", "status_line"}, {"features", "omit_skill_descriptions"}};
  add_servers(items, config.value("mcp_servers", Json::object()), files);
  Leaves leaves = leaves_of(config);
  add_profile(items, leaves, config.value("default_permissions", ""));
  for (const auto& entry : leaves) {
    const Strings& path = entry.first;
    const bool is_own_switch =
        path.size() == 3 && path[0] == "plugins" && path[1].starts_with(files.name() + "@") && path[2] == "enabled";
    if (edit::parent_of(path) == Strings{"shell_environment_policy", "set"}) {
      add_value(items, Kind::variable, path.back(), entry.second);
    } else if (!is_own_switch &&
               std::ranges::none_of(kHarmless, [&](const Strings& key) { return is_within(path, key); })) {
      add_value(items, Kind::setting, dotted(path), entry.second);
    }
  }
}

void add_plugin_manifest(Items& items, const Json& manifest) {
  static const Strings kHarmless = {"name",       "version", "description", "author",   "homepage",
                                    "repository", "license", "keywords",    "interface"};
  for (const auto& [path, value] : leaves_of(manifest)) {
    const bool is_usual = path == Strings{"extensions", "com.openai", "onboardingSkill"} ||
                          (path == Strings{"skills"} && value == "./skills/");
    if (!is_usual && (path.empty() || !has_item(kHarmless, path.front()))) {
      add_value(items, Kind::setting, "plugin.json: " + dotted(path), value);
    }
  }
}

void add_agent_settings(Items& items, const std::string& agent, const Json& role) {
  static const Strings kHarmless = {"name", "description", "developer_instructions", "model", "model_reasoning_effort"};
  for (const auto& [path, value] : leaves_of(role)) {
    if (!has_item(kHarmless, path.front())) {
      add_value(items, Kind::setting, fmt::format("{}: {}", agent, dotted(path)), value);
    }
  }
}

}  // namespace ccgs::diff
