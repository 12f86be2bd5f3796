#pragma once

#include <functional>
#include <map>
#include <vector>

#include "codex/codex_config.h"
#include "install/plugin_store.h"
#include "util/diagnostic.h"

namespace ccgs::install {

/// The versions of a plugin in Codex's cache.
[[nodiscard]] std::vector<os::Path> cached_folders(const PluginId& id);

/// The calls to Codex, and the edits of the user's config, that bring plugins of the lasting marketplaces in or out.
/// Planning only reads, and leaves out what is already so. Each call but `undo` throws a `Failure`.
class CodexChange {
 public:
  CodexChange();

  [[nodiscard]] const codex::CodexConfig& config() const { return config_; }
  /// The Codex commands of this change, as a user would type them.
  [[nodiscard]] const Strings& commands() const { return commands_; }
  [[nodiscard]] bool changes_anything() const;

  /// Registers its marketplace too. Says whether Codex gets a new copy of the plugin.
  bool plan_plugin(const PluginId& id, const FileTree& plugin, bool enabled);
  /// Codex names a plugin's data folder after its id, so a project that moves to another copy takes the data along.
  void plan_data_copy(const PluginId& from, const PluginId& to);
  void plan_removal(const PluginId& id);
  void plan_unregistration(const std::string& marketplace, bool drop_empty_config);

  void apply();
  /// The marketplace must hold its earlier files again. What cannot be taken back is a diagnostic.
  void undo(Diagnostics& diagnostics);

 private:
  void add_call(const std::string& command, std::function<void()> call);

  codex::CodexConfig config_;
  Strings commands_;
  std::vector<std::function<void()>> calls_;
  codex::CodexConfig::Values values_;
  std::map<PluginId, std::vector<os::Path>> cached_;  // the versions that Codex had before
  std::map<os::Path, os::Path> data_copies_;          // by new folder
  bool drops_empty_config_ = false;
  bool has_begun_ = false;
};

}  // namespace ccgs::install
