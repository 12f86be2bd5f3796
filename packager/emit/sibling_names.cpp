#include "emit/sibling_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "emit/emit.h"
#include "model/layers.h"
#include "model/names.h"

namespace ccgs::emit {
namespace {

using Packs = std::vector<const model::Pack*>;
using Holders = std::map<std::string, Packs>;  // by an asset's name

/// The pack that has the name in the project keeps it, or else one that is named after its asset.
void rename_all(SharedNames& names, const std::string& name, const Holders& holders) {
  names.shared.erase(name);
  const auto is_taken = [&](const std::string& wanted) {
    return holders.contains(wanted) ||
           std::ranges::any_of(names.renamed, [&](const auto& entry) { return entry.second == wanted; });
  };
  const auto user = std::ranges::find_if(
      holders.at(name), [&](const model::Pack* pack) { return names.in_use.contains({pack->identity.name, name}); });
  const std::string keeper = user == holders.at(name).end() ? name : (*user)->identity.name;
  for (const model::Pack* pack : holders.at(name)) {
    const std::string& owner = pack->identity.name;
    std::string wanted = model::plain_name(fmt::format("{}-{}", owner, name));
    for (int number = 2; is_taken(wanted); ++number) {
      wanted = model::plain_name(fmt::format("{}-{}-{}", owner, name, number));
    }
    if (owner != keeper) {
      names.renamed[{owner, name}] = wanted;
    }
  }
}

template <typename Asset>
Holders gather(const Packs& packs, std::vector<Asset> model::Pack::* assets, SharedNames& names) {
  Holders holders;
  std::map<std::string, const Asset*> first;
  std::set<std::string> differing;
  for (const model::Pack* pack : packs) {
    for (const Asset& asset : pack->*assets) {
      holders[asset.name].push_back(pack);
      if (const auto [known, is_new] = first.emplace(asset.name, &asset); !is_new) {
        (model::same_content(*known->second, asset) ? names.shared : differing).insert(asset.name);
      }
      for (const std::string& alias : asset.aliases) {
        if (contains(alias, ":") && model::plain_name(alias.substr(0, alias.find(':'))) == pack->identity.name) {
          names.qualified.emplace(alias, AssetId{pack->identity.name, asset.name});
        }
      }
    }
  }
  for (const std::string& name : differing) {
    rename_all(names, name, holders);
  }
  return holders;
}

void update_calls(SiblingNames& family) {
  for (const auto& [alias, skill] : family.skills.qualified) {
    family.loose_calls[alias] = family.skills.in_project(skill);
    family.plugin_calls[alias] = fmt::format("{}:{}", skill.pack, skill.name);
  }
  for (const auto& [alias, agent] : family.agents.qualified) {
    if (family.agents.renamed.contains(agent)) {
      family.renamed_agents[alias] = family.agents.in_project(agent);
    }
  }
}

/// What the packs of a family would put in a project, made only for those that are asked about.
class DraftOutputs {
 public:
  DraftOutputs(SiblingNames family, const model::Settings& settings)
      : family_(std::move(family)), settings_(settings) {}

  FileTree skill(const model::Pack& pack, const std::string& name) {
    return subtree(project(pack, bundle::Layout::loose), RelPath(bundle::kLooseSkills) / name);
  }

  FileTree agent(const model::Pack& pack, const std::string& name) {
    FileTree files;
    for (const bundle::Layout layout : {bundle::Layout::loose, bundle::Layout::plugin}) {
      if (const File* role = find_file(project(pack, layout), bundle::role_file(name))) {
        files.emplace(RelPath(name_of(layout)), *role);
      }
    }
    return files;
  }

 private:
  const FileTree& project(const model::Pack& pack, bundle::Layout layout) {
    const auto made = projects_.try_emplace({&pack, layout});
    FileTree& files = made.first->second;
    if (made.second) {
      Diagnostics unheard;  // a pack that is built is emitted again, and its problems are reported then
      unheard.attempt([&] { files = emit(pack, settings_, layout, unheard, family_).project; });
    }
    return files;
  }

  SiblingNames family_;
  const model::Settings& settings_;
  std::map<std::pair<const model::Pack*, bundle::Layout>, FileTree> projects_;
};

/// Equal sources can translate differently, as when each names its own plugin's folder. Returns how many did.
std::size_t split_unequal(SharedNames& names, const Holders& holders, DraftOutputs& trial,
                          FileTree (DraftOutputs::*files_of)(const model::Pack&, const std::string&)) {
  Strings unequal;
  for (const std::string& name : names.shared) {
    const Packs& packs = holders.at(name);
    const FileTree first = (trial.*files_of)(*packs.front(), name);
    if (std::ranges::any_of(packs, [&](const model::Pack* pack) { return (trial.*files_of)(*pack, name) != first; })) {
      unequal.push_back(name);
    }
  }
  for (const std::string& name : unequal) {
    rename_all(names, name, holders);
  }
  return unequal.size();
}

template <typename Asset>
void apply_names(model::Pack& pack, std::vector<Asset>& assets, const SharedNames& names, std::string_view noun,
                 Diagnostics& diagnostics) {
  for (Asset& asset : assets) {
    std::string name = names.in_project({pack.identity.name, asset.name});
    if (name == asset.name) {
      continue;
    }
    const std::string change = fmt::format("plugin of this marketplace has a different `{}`, so this {} is named `{}`",
                                           asset.name, noun, name);
    diagnostics.warning({.code = "duplicate-name",
                         .place = asset.origin,
                         .message = "another " + change,
                         .hint = "the pack's texts follow; to choose the name yourself, rename it in the source"});
    pack.report.record(
        {.place = {asset.origin.file}, .fate = model::Fate::rewritten, .reason = fmt::format("Another {}.", change)});
    asset.aliases.push_back(std::exchange(asset.name, std::move(name)));
  }
}

}  // namespace

std::string SharedNames::in_project(const AssetId& asset) const {
  const auto found = renamed.find(asset);
  return found == renamed.end() ? asset.name : found->second;
}

void NamesInUse::add(const std::string& pack, const std::vector<RelPath>& paths) {
  for (const RelPath& path : paths) {
    if (path.name() == "SKILL.md" && path.parent().parent().str() == bundle::kLooseSkills) {
      skills.insert({pack, std::string(path.parent().name())});
    } else if (path.parent().str() == bundle::kAgents) {
      agents.insert({pack, std::string(path.stem())});
    }
  }
}

SiblingNames sibling_names_of(const Packs& packs, const model::Settings& settings, const NamesInUse& in_use) {
  SiblingNames family{.skills = {.in_use = in_use.skills}, .agents = {.in_use = in_use.agents}};
  const Holders skills = gather(packs, &model::Pack::skills, family.skills);
  const Holders agents = gather(packs, &model::Pack::agents, family.agents);
  // A new name changes the texts that call it, which can split more.
  for (std::size_t splits = 1; splits > 0;) {
    update_calls(family);
    DraftOutputs trial(family, settings);
    splits = split_unequal(family.skills, skills, trial, &DraftOutputs::skill);
    splits += split_unequal(family.agents, agents, trial, &DraftOutputs::agent);
  }
  return family;
}

model::Pack with_sibling_names(model::Pack pack, const SiblingNames& family, bundle::Layout layout,
                               Diagnostics& diagnostics) {
  if (layout == bundle::Layout::loose) {
    apply_names(pack, pack.skills, family.skills, "loose skill", diagnostics);
  }
  apply_names(pack, pack.agents, family.agents, "agent", diagnostics);
  return pack;
}

}  // namespace ccgs::emit
