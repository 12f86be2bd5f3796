#pragma once

#include "install/codex_change.h"
#include "install/plugin_store.h"
#include "install/project_change.h"

/// Which copy of a pack's plugin a project gets, so that no install changes a project that it does not name.
namespace ccgs::install {

/// The copy in our store that `manifest` names for `pack`.
[[nodiscard]] std::optional<PluginId> named_copy(const bundle::InstallManifest& manifest, const std::string& pack);
/// The same for a project on disk. A manifest that cannot be read names none.
[[nodiscard]] std::optional<PluginId> copy_used_by(const os::Path& project, const std::string& pack);

/// For each copy of `pack`, the projects that may depend on it, apart from `excepted`.
using Holders = std::map<PluginId, Strings>;
[[nodiscard]] Holders holders_of(const std::string& pack, const Strings& excepted, const Installs& installs,
                                 const codex::CodexConfig& config);

/// The copy's files, from the store or else Codex's cache, if they are those of `plugin` apart from a signature.
[[nodiscard]] std::optional<FileTree> same_build(const PluginId& id, const FileTree& plugin);

/// Chooses the copies for one build of a pack in one run.
class CopyChooser {
 public:
  CopyChooser(const bundle::Descriptor& pack, const FileTree& plugin, Holders holders, const Installs& installs,
              const codex::CodexConfig& config)
      : pack_(pack), plugin_(plugin), holders_(std::move(holders)), installs_(installs), config_(config) {}

  /// The copy for a project whose manifest names `named`. Projects that name one must be asked first.
  [[nodiscard]] PluginId for_project(const std::optional<PluginId>& named);
  [[nodiscard]] PluginId for_no_project() const;
  [[nodiscard]] Strings holders(const PluginId& id) const;

 private:
  [[nodiscard]] bool can_take(const PluginId& id) const;
  [[nodiscard]] PluginId fresh_copy() const;
  [[nodiscard]] PluginId first_copy() const;

  const bundle::Descriptor& pack_;
  const FileTree& plugin_;
  Holders holders_;
  const Installs& installs_;
  const codex::CodexConfig& config_;
  std::map<std::optional<PluginId>, PluginId> chosen_;  // by the copy that the projects had
};

/// The copies of `pack` that are off and that nothing holds. The usual one is spared while it is the only one.
[[nodiscard]] std::vector<PluginId> unused_copies(const std::string& pack, const Holders& holders,
                                                  const Installs& installs, const codex::CodexConfig& config);

/// Takes `ids` out of Codex and the store, with each marketplace that is then empty.
void plan_removals(const std::vector<PluginId>& ids, PluginStore& store, CodexChange& codex);

/// Runs `steps`, which change the store and Codex, and then commits the projects. If anything fails, all is undone.
[[nodiscard]] ProjectPlans finish_together(const std::function<void()>& steps, PluginStore& store, CodexChange& codex,
                                           std::vector<ProjectChange>& projects, bool writes, Diagnostics& diagnostics);

}  // namespace ccgs::install
