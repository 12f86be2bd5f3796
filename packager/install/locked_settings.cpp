#include "install/locked_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "install/locations.h"
#include "lint/silence.h"
#include "util/toml.h"

namespace ccgs::install {
namespace {

constexpr std::string_view kLayersKey = "source.layers";

std::string key_of(const std::string& assignment) { return to_lower(trim(assignment.substr(0, assignment.find('=')))); }

/// A later value of a key replaces the earlier one.
Strings with_later(Strings assignments, const Strings& later) {
  for (const std::string& assignment : later) {
    std::erase_if(assignments, [&](const std::string& earlier) { return key_of(earlier) == key_of(assignment); });
    assignments.push_back(assignment);
  }
  return assignments;
}

/// Where `is_in_force`, the layers give way to the mark that stands for the lock's own list. Otherwise they go.
std::string shareable_config(const std::string& text, bool is_in_force) {
  Json document = parse_toml(text, "--config");
  const Json layers = is_in_force ? Json::array({source::kLockedLayers}) : Json::array();
  for (const auto& section : document.items()) {
    if (to_lower(section.key()) == kLayersKey) {
      section.value() = layers;
    }
    for (const auto& entry : section.value().items()) {
      if (to_lower(section.key() + "." + entry.key()) == kLayersKey) {
        entry.value() = layers;
      }
    }
  }
  return toml_text(document);
}

}  // namespace

void lock_settings(bundle::Lock& lock, const source::SourceOptions& options, const model::Settings& settings,
                   Diagnostics& diagnostics) {
  const std::string origin = settings.layers.empty() ? "" : settings.origins.at(std::string(kLayersKey)).file;
  const bool is_given = origin == "--set" || (options.config && origin == os::real_path(*options.config).string());
  const os::Path start = origin == "--set" ? os::Path(".") : os::Path(os::Path(origin).parent_path());
  for (const std::string& layer : is_given ? settings.layers : Strings()) {
    lock.layers.push_back(layer.starts_with("builtin:") ? layer : os::real_path(start / layer).string());
  }
  for (const std::string& assignment : options.assignments) {
    const bool names_layers = is_given && key_of(assignment) == kLayersKey;
    lock.assignments.push_back(names_layers ? fmt::format("{}={}", kLayersKey, source::kLockedLayers) : assignment);
  }
  lock.config =
      options.config ? shareable_config(os::read_file(*options.config).bytes(), is_given) : options.config_text;
  const auto is_secret = [&](const lint::FoundSecret& found) {
    return !lint::is_listed(settings.silenced, found.warning);
  };
  const std::string all = join(lock.assignments, "\n") + "\n" + lock.config.value_or("");
  if (std::ranges::any_of(lint::find_secrets(all, "--config"), is_secret)) {
    lock.assignments.clear();
    lock.config.reset();
    lock.layers.clear();
    diagnostics.warning({.code = "settings-unrecorded",
                         .place = {options.config.value_or("--set")},
                         .message = "these settings seem to hold a secret, so the manifest does not keep them",
                         .hint = "give them again with each update"});
  }
}

Strings recall_settings(source::SourceOptions& options, const std::string& pack) {
  const bundle::Lock lock = options.installed.value_or(bundle::InstalledPack()).lock;
  options.config_text = options.config ? std::nullopt : lock.config;
  options.locked_layers = known_layers(options.projects.front(), pack, lock);
  Strings recalled = with_later(lock.assignments, options.assignments);
  const std::size_t given = with_later({}, options.assignments).size();
  options.assignments = recalled;
  recalled.resize(recalled.size() - given);
  for (std::string& assignment : recalled) {
    assignment = assignment.ends_with(source::kLockedLayers) ? std::string(kLayersKey) : assignment;
  }
  recalled.insert(recalled.end(), options.config_text ? 1 : 0, "--config");
  return recalled;
}

}  // namespace ccgs::install
