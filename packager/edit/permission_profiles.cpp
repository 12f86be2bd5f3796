#include "edit/permission_profiles.h"

#include <algorithm>
#include <set>

#include "edit/values.h"

namespace ccgs::edit {
namespace {

constexpr const char* kCodexDefaultProfile = ":workspace";

/// Null stands for an absent key.
Json merged_value(const Json& installed, const Json& edited, const Json& wanted) {
  if (same_value(edited, installed)) {
    return wanted;
  }
  if (!edited.is_object()) {
    return edited;
  }
  Json merged = Json::object();
  for (const Json* side : {&edited, &wanted}) {
    for (const auto& item : side->items()) {
      const Strings key = {item.key()};
      if (Json value = merged_value(field(installed, key), field(edited, key), field(wanted, key)); !value.is_null()) {
        merged[item.key()] = std::move(value);
      }
    }
  }
  return merged.empty() ? Json() : merged;
}

}  // namespace

Json merged_profile(const Json& installed, const Json& edited, const Json& wanted) {
  Json merged = merged_value(installed, edited, wanted);
  if (!merged.is_object()) {
    return merged;
  }
  // Lines that only deny hosts are no reason to keep the network on.
  const Json network = field(merged, {"network"});
  const Json domains = field(network, {"domains"});
  const bool only_denies = network.size() == 1 && !domains.empty() && std::ranges::count(domains, "allow") == 0;
  // The user's lines mean something else without these.
  for (const Strings& path : {Strings{"extends"}, {"network", "enabled"}, {"filesystem", "glob_scan_max_depth"}}) {
    const Json* table = value_at(merged, parent_of(path));
    if (const Json* value = value_at(edited, path);
        value != nullptr && !(only_denies && path.front() == "network") && table != nullptr && table->is_object()) {
      (path.size() == 1 ? merged : merged[path.front()]).emplace(path.back(), Json(*value));
    }
  }
  return merged;
}

std::vector<ConfigValue> settings_still_needed(const Json& before, const Json& after) {
  const Json profiles = field(after, {"permissions"});
  std::set<std::string> named = {text_field(after, {"default_permissions"})};
  bool has_network = false;
  for (const Json& profile : profiles) {
    named.insert(text_field(profile, {"extends"}));
    has_network |= field(profile, {"network", "enabled"}) == true;
  }
  std::vector<ConfigValue> needed;
  const auto is_gone = [&](const Strings& path) {
    return value_at(before, path) != nullptr && value_at(after, path) == nullptr;
  };
  for (const std::string& name : named) {
    if (is_gone({"permissions", name})) {
      needed.push_back({{"permissions", name, "extends"}, kCodexDefaultProfile});
    }
  }
  if (!profiles.empty() && is_gone({"default_permissions"})) {
    const std::string selected = text_field(before, {"default_permissions"});
    needed.push_back({{"default_permissions"}, profiles.contains(selected) ? selected : kCodexDefaultProfile});
  }
  // Without the proxy, Codex ignores a list of hosts and allows every one.
  if (const Strings proxy = {"features", "network_proxy"}; has_network && is_gone(proxy)) {
    needed.push_back({proxy, field(before, proxy)});
  }
  return needed;
}

}  // namespace ccgs::edit
