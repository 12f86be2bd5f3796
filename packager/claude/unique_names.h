#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "claude/reading.h"
#include "model/layers.h"
#include "model/names.h"
#include "util/hash.h"

namespace ccgs::claude {

/// Adds a skill or an agent under a name of its own. An identical copy collapses into the first. Another of the same
/// name becomes `fallback`, or gains a hash of its path, which no other file can change.
template <typename Asset>
void add_unique(Reading& reading, std::vector<Asset>& assets, NameIndex& names, Asset asset,
                const std::string& fallback) {
  if (const auto known = names.find(asset.name); known != names.end()) {
    Asset& first = assets[known->second];
    if (model::same_content(first, asset)) {
      first.aliases.insert(first.aliases.end(), asset.aliases.begin(), asset.aliases.end());
      reading.pack.report.record(
          {.place = {asset.origin.file},
           .reason = fmt::format("It is identical to {}, so one copy serves.", first.origin.file)});
      return;
    }
    const std::string hashed = model::plain_name(asset.name + "-" + sha256_hex(asset.source.str()).substr(0, 6));
    const std::string renamed = names.contains(fallback) ? hashed : fallback;
    reading.diagnostics.warning(
        {.code = "duplicate-name",
         .place = asset.origin,
         .message = fmt::format("`{}` is taken, so this one is named `{}`", asset.name, renamed),
         .hint = "rename one of the two to choose the name yourself",
         .notes = {"the other is " + first.origin.file}});
    reading.approximate(asset.origin.file, fmt::format("It is named `{}`, because `{}` is taken.", renamed, asset.name),
                        "Text that uses the shared name leads to the other one.");
    asset.name = renamed;
  }
  names.emplace(asset.name, assets.size());
  assets.push_back(std::move(asset));
}

/// `typed` as Codex accepts it, with a warning if that is more than a change of letter case.
inline std::string accepted_name(Reading& reading, const std::string& typed, const Place& place) {
  std::string name = model::plain_name(typed);
  if (contains("/" + replace_all(typed, "\\", "/") + "/", "/../")) {
    reading.diagnostics.error({.code = "path-leaves-source",
                               .place = place,
                               .message = fmt::format("the name `{}` is a path", typed),
                               .hint = "use letters, digits and `-`"});
  } else if (name != to_lower(typed)) {
    reading.diagnostics.warning(
        {.code = "name-changed",
         .place = place,
         .message = fmt::format("Codex cannot use the name `{}`, so it becomes `{}`", typed, name),
         .hint = "rename it to choose the name yourself"});
    reading.pack.report.record(
        {.place = {place.file},
         .fate = model::Fate::rewritten,
         .reason = fmt::format("It is named `{}`, because Codex cannot use `{}`.", name, typed)});
  }
  return name;
}

}  // namespace ccgs::claude
