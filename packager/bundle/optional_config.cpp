#include "bundle/optional_config.h"

#include <nlohmann/json.hpp>
#include <string>

namespace ccgs::bundle {
namespace {

Json without(Json config, const std::string& table, const std::string& key) {
  if (config.contains(table) && config[table].erase(key) > 0 && config[table].empty()) {
    config.erase(table);
  }
  return config;
}

}  // namespace

Json without_network(Json config) {
  if (config.contains("permissions")) {
    for (Json& profile : config["permissions"]) {
      profile.erase("network");
    }
  }
  return without(std::move(config), "features", "network_proxy");
}

Json without_status_line(Json config) { return without(std::move(config), "tui", "status_line"); }

}  // namespace ccgs::bundle
