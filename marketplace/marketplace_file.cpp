#include "marketplace/marketplace_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/names.h"

namespace ccgs::marketplace {

std::optional<os::Path> find_marketplace_file(const os::Path& root) {
  for (const std::string& name : kListingFiles) {
    const os::Path file = root / name;
    if (os::visible_kind(file) == os::Kind::file) {
      return file;
    }
  }
  return std::nullopt;
}

Json marketplace_of(const std::string& name, const std::vector<model::Identity>& packs) {
  Json plugins = Json::array();
  for (const model::Identity& pack : packs) {
    plugins.push_back({{"name", pack.name},
                       {"source", {{"source", "local"}, {"path", "./" + plugin_folder(pack.name).str()}}},
                       {"policy", {{"installation", "AVAILABLE"}, {"authentication", "ON_INSTALL"}}},
                       {"category", pack.category}});
  }
  const bool is_one_packs = packs.size() == 1 && packs.front().name == name;
  return {{"name", name},
          {"interface", {{"displayName", is_one_packs ? packs.front().display_name : model::title_of(name)}}},
          {"plugins", plugins}};
}

Json parse_marketplace(std::string_view bytes, const std::string& file) {
  Json marketplace = parse_json(bytes, file);
  const auto is_named = [](const Json& value) {
    return value.is_object() && value.contains("name") && value["name"].is_string();
  };
  if (!is_named(marketplace) || !marketplace.contains("plugins") || !marketplace["plugins"].is_array() ||
      !std::ranges::all_of(marketplace["plugins"], is_named)) {
    throw Failure({.code = "bad-marketplace",
                   .place = {file},
                   .message = "a marketplace needs a `name` and a list of `plugins`, each with a `name`",
                   .hint = "correct the file, or delete it to start again"});
  }
  return marketplace;
}

Json with_foreign_entries(const Json& built, const Json& existing, const std::set<std::string>& earlier) {
  Json plugins = built["plugins"];
  for (const Json& entry : existing["plugins"]) {
    const auto same_name = [&](const Json& ours) { return ours["name"] == entry["name"]; };
    if (!earlier.contains(entry["name"]) && std::ranges::none_of(built["plugins"], same_name)) {
      plugins.push_back(entry);
    }
  }
  const bool is_shared = earlier.empty() || plugins.size() > built["plugins"].size();
  Json merged = existing;
  if (!is_shared) {
    merged.update(built);
  }
  merged["plugins"] = std::move(plugins);
  return merged;
}

}  // namespace ccgs::marketplace
