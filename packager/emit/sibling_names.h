#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "bundle/layout.h"
#include "model/pack.h"
#include "model/settings.h"
#include "translate/placement.h"

namespace ccgs::emit {

struct AssetId {
  std::string pack;
  std::string name;

  auto operator<=>(const AssetId&) const = default;
};

/// The skills, or the agents, of a family.
struct SharedNames {
  std::map<std::string, AssetId> qualified;  // by `plugin:name`, as texts write it
  std::map<AssetId, std::string> renamed;
  std::set<std::string> shared;  // names for which several packs have the same files
  std::set<AssetId> in_use;

  [[nodiscard]] std::string in_project(const AssetId& asset) const;
};

/// The packs of one marketplace. They call each other, and in a project their roles and loose skills have one set of
/// names. A plugin's skills keep theirs, because Codex puts the plugin's name before each.
struct SiblingNames {
  SharedNames skills;
  SharedNames agents;
  /// What each `plugin:name` becomes in the texts of any of the packs.
  translate::Names loose_calls;
  translate::Names plugin_calls;
  translate::Names renamed_agents;
};

/// The roles and loose skills that a project has, or that were released.
struct NamesInUse {
  std::set<AssetId> skills;
  std::set<AssetId> agents;

  /// Takes those among a pack's files in a project.
  void add(const std::string& pack, const std::vector<RelPath>& paths);
  bool operator==(const NamesInUse&) const = default;
};

/// `packs` are all that the source has, so that no name depends on which of them a user picks. A name `in_use` stays,
/// and the other packs give way.
[[nodiscard]] SiblingNames sibling_names_of(const std::vector<const model::Pack*>& packs,
                                            const model::Settings& settings, const NamesInUse& in_use = {});

/// `pack` with the names that its family gives it, each of which is reported.
[[nodiscard]] model::Pack with_sibling_names(model::Pack pack, const SiblingNames& family, bundle::Layout layout,
                                             Diagnostics& diagnostics);

}  // namespace ccgs::emit
