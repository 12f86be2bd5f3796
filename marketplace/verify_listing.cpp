#include "marketplace/verify_listing.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "bundle/layout.h"
#include "marketplace/listing_rules.h"
#include "marketplace/marketplace_file.h"
#include "util/json.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

bool is_built_policy(const Json& policy) {
  Json rest = policy;
  if (rest.is_object()) {
    for (const auto& [key, value] : {std::pair{"installation", "AVAILABLE"}, {"authentication", "ON_INSTALL"}}) {
      if (field(rest, {key}) == value) {
        rest.erase(key);
      }
    }
  }
  return rest.empty();
}

/// Empty if there is none.
std::string unverified_part(const Json& entry, const IsVerifiedPlugin& is_verified) {
  const EntrySource source = source_of(entry);
  if (source.kind != "local") {
    return fmt::format("comes from `{}`, which was not checked", describe(source));
  }
  const auto folder = source_fault(source) ? std::nullopt : RelPath().resolve(source.path);
  if (!folder || !is_verified(text_field(entry, {"name"}), *folder)) {
    return fmt::format("leads to `{}`, which is not the signed plugin of that name", source.path);
  }
  if (const Json policy = field(entry, {"policy"}); !is_built_policy(policy)) {
    return "has a policy that no build writes: " + policy.dump();
  }
  for (const auto& item : entry.items()) {
    if (!has_item({"name", "source", "policy", "category"}, item.key())) {
      return fmt::format("has the key `{}`, which no build writes", item.key());
    }
  }
  return "";
}

}  // namespace

void verify_listing(std::string_view bytes, const std::string& file, const IsVerifiedPlugin& is_verified) {
  const Json listing = parse_marketplace(bytes, file);
  Strings faults = repeated_keys(bytes);
  std::set<std::string> names;
  for (const Json& entry : listing.at("plugins")) {
    const std::string name = text_field(entry, {"name"});
    const std::string fault = names.insert(name).second ? unverified_part(entry, is_verified) : "is listed twice";
    if (!fault.empty()) {
      faults.push_back(fmt::format("`{}` {}", name, fault));
    }
  }
  if (!faults.empty()) {
    throw Failure({.code = "unverified-listing",
                   .place = {file},
                   .message = "this listing offers Codex something that the signature does not cover",
                   .hint = "do not install from it; if you made these entries yourself, verify the releases folder "
                           "or a plugin's folder alone",
                   .notes = faults});
  }
}

void verify_archive_listings(const FileTree& unpacked, const std::string& archive) {
  const auto is_held = [&](const std::string& name, const RelPath& folder) {
    return folder.str() == "plugins/" + name && unpacked.contains(folder / bundle::kPluginManifest);
  };
  for (const auto& [path, file] : unpacked) {
    // Some disks find a listing under any letter case.
    if (has_item(kListingFiles, fold_name(path.str()))) {
      verify_listing(file.bytes(), fmt::format("{}/{}", archive, path.str()), is_held);
    }
  }
}

}  // namespace ccgs::marketplace
