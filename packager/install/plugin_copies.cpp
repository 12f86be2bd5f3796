#include "install/plugin_copies.h"

#include <fmt/core.h>
#include <algorithm>
#include "install/wanted.h"
#include "marketplace/sign_file.h"
#include "os/disk.h"
#include "util/hash.h"

namespace ccgs::install {
namespace {

bundle::InstallManifest manifest_or_none(const os::Path& project) {
  // Another project's fault must not stop this run; `status` reports it there.
  return unless_it_fails([&] { return read_manifest(project); }).value_or(bundle::InstallManifest());
}

FileTree without_signature(FileTree plugin) {
  std::erase_if(plugin, [](const auto& entry) { return entry.first.str().starts_with(marketplace::kSignedFiles); });
  return plugin;
}

}  // namespace

std::optional<PluginId> named_copy(const bundle::InstallManifest& manifest, const std::string& pack) {
  const auto known = manifest.packs.find(pack);
  if (known == manifest.packs.end() || known->second.layout != name_of(bundle::Layout::plugin)) {
    return std::nullopt;
  }
  const auto name = known->second.origin.find(kMarketplaceKey);
  return name == known->second.origin.end() ? std::nullopt : stored_id(pack + "@" + name->second);
}

std::optional<PluginId> copy_used_by(const os::Path& project, const std::string& pack) {
  return named_copy(manifest_or_none(project), pack);
}

Holders holders_of(const std::string& pack, const Strings& excepted, const Installs& installs,
                   const codex::CodexConfig& config) {
  Holders holders;
  const auto hold = [&](const std::optional<PluginId>& id, const std::string& path) {
    if (id && !has_item(excepted, path) && !has_item(holders[*id], path)) {
      holders[*id].push_back(path);
    }
  };
  for (const PluginId& id : installs.copies_of(pack)) {
    for (const std::string& path : installs.copies.at(id).projects) {
      // A project that shows no sign of the pack may have moved, or be on an absent disk or on another branch.
      const bundle::InstallManifest manifest = manifest_or_none(path);
      const auto named = named_copy(manifest, pack);
      hold(named || !manifest.packs.contains(pack) ? std::optional(id) : std::nullopt, path);
      hold(named, path);
    }
  }
  // Codex knows the projects that got their files by a clone or from the set-up skill.
  const Json trusted = config.value({"projects"});
  for (const auto& item : trusted.items()) {
    if (const auto named = copy_used_by(item.key(), pack)) {
      hold(named, listed_path(item.key()));
    }
  }
  return holders;
}

std::optional<FileTree> same_build(const PluginId& id, const FileTree& plugin) {
  const RelPath manifest(bundle::kPluginManifest);
  std::vector<os::Path> folders = cached_folders(id);
  folders.insert(folders.begin(), id.folder());
  for (const os::Path& folder : folders) {
    // The manifest has a hash of the rest, so it rules most builds out. It proves nothing, since anyone can write it.
    const os::Path file = folder / manifest.str();
    if (os::status(file).kind == os::Kind::file && os::read_file(file) == plugin.at(manifest)) {
      const auto is_same = [](const auto& read, const auto& wanted) {
        return read.first == wanted.first && os::is_kept_as(read.second, wanted.second);
      };
      if (FileTree files = os::read_folder(folder);
          std::ranges::equal(without_signature(files), without_signature(plugin), is_same)) {
        return files;
      }
    }
  }
  return std::nullopt;
}

Strings CopyChooser::holders(const PluginId& id) const { return holders_.contains(id) ? holders_.at(id) : Strings(); }

bool CopyChooser::can_take(const PluginId& id) const {
  const bool is_lost = os::is_missing(id.folder()) && cached_folders(id).empty();
  return holders(id).empty() || is_lost || same_build(id, plugin_);
}

/// The name comes from the content, so a dry run and a teammate arrive at the same one. It then stays through updates.
PluginId CopyChooser::fresh_copy() const {
  std::string digest = plugin_.at(RelPath(bundle::kPluginManifest)).bytes();
  while (true) {
    digest = sha256_hex(digest);
    PluginId id{pack_.pack, fmt::format("{}-{}", kStoreName, digest.substr(0, kCopyDigits))};
    const bool is_chosen = std::ranges::any_of(chosen_, [&](const auto& entry) { return entry.second == id; });
    if (holders(id).empty() && !is_chosen) {
      return id;
    }
  }
}

PluginId CopyChooser::first_copy() const {
  PluginId usual{pack_.pack};
  const bool is_for_projects = pack_.scope == model::Scope::project;
  if (!is_for_projects && can_take(usual)) {
    return usual;
  }
  if (!chosen_.empty()) {
    return chosen_.begin()->second;
  }
  for (const PluginId& id : installs_.copies_of(pack_.pack)) {
    if (same_build(id, plugin_)) {
      return id;
    }
  }
  // While it is on everywhere, projects that no list knows may rely on it.
  const bool serves_others = config_.is_enabled(usual.str()) == true && !same_build(usual, plugin_);
  return can_take(usual) && !serves_others ? usual : fresh_copy();
}

PluginId CopyChooser::for_project(const std::optional<PluginId>& named) {
  if (!chosen_.contains(named)) {
    chosen_.emplace(named, !named ? first_copy() : can_take(*named) ? *named : fresh_copy());
  }
  return chosen_.at(named);
}

PluginId CopyChooser::for_no_project() const {
  const PluginId usual{pack_.pack};
  return can_take(usual) ? usual : first_copy();
}

std::vector<PluginId> unused_copies(const std::string& pack, const Holders& holders, const Installs& installs,
                                    const codex::CodexConfig& config) {
  std::vector<PluginId> ids = installs.copies_of(pack);
  const bool is_alone = ids.size() == 1;
  std::erase_if(ids, [&](const PluginId& id) {
    return (holders.contains(id) && !holders.at(id).empty()) || config.is_enabled(id.str()) == true ||
           (is_alone && id.is_usual());
  });
  return ids;
}

void plan_removals(const std::vector<PluginId>& ids, PluginStore& store, CodexChange& codex) {
  for (const PluginId& id : ids) {
    codex.plan_removal(id);
    store.remove(id);
    const std::vector<PluginId> left = store.plugins();
    if (std::ranges::count(left, id.marketplace, &PluginId::marketplace) == 0) {
      codex.plan_unregistration(id.marketplace, left.empty() && store.installs().made_config);
    }
  }
}

ProjectPlans finish_together(const std::function<void()>& steps, PluginStore& store, CodexChange& codex,
                             std::vector<ProjectChange>& projects, bool writes, Diagnostics& diagnostics) {
  if (!writes || diagnostics.has_errors()) {
    return finish_projects(projects, false, diagnostics);
  }
  diagnostics.attempt([&] {
    steps();
    std::ranges::for_each(projects, &ProjectChange::allow_undo);
  });
  ProjectPlans plans = finish_projects(projects, true, diagnostics);
  if (!diagnostics.has_errors()) {
    return plans;
  }
  Diagnostics left;
  while (plans.committed > 0 && left.attempt([&] { projects[plans.committed - 1].undo(); })) {
    --plans.committed;
  }
  left.attempt([&] { store.undo(); });
  codex.undo(left);
  for (const Diagnostic& problem : left.all()) {
    diagnostics.error({.code = "not-undone",
                       .place = problem.place,
                       .message = "an earlier step could not be taken back: " + problem.message,
                       .hint = "mend the cause and run the command again, which finishes the change"});
  }
  return plans;
}

}  // namespace ccgs::install
