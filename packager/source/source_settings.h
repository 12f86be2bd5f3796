#pragma once

#include <optional>
#include <string>

#include "emit/sibling_names.h"
#include "model/settings.h"
#include "source/source.h"

namespace ccgs::source {

inline constexpr std::string_view kSettingsFile = "ccgs-pack.toml";
/// What remembered settings have in place of their layers, which each machine may keep elsewhere.
inline constexpr std::string_view kLockedLayers = "lock:layers";

/// What a command does with a pack, which decides what of a private kind it may hold.
enum class Purpose { inspect, install, publish };

/// The options that every command with a SOURCE shares.
struct SourceOptions {
  std::optional<std::string> config;  // instead of the source's own settings file
  Strings assignments;                // KEY=VALUE
  Strings packs;                      // empty for all
  Purpose purpose = Purpose::inspect;
  std::vector<os::Path> projects;  // that it is installed into

  bundle::Layout layout = bundle::Layout::loose;  // for hints
  // The rest comes from a project.
  std::optional<std::string> config_text;          // in place of `config`
  Strings locked_layers;                           // for `kLockedLayers`; an empty one is unknown here
  std::optional<os::Path> project_settings;        // a file that is read after the source's own
  std::optional<bundle::InstalledPack> installed;  // the record of this pack
  bool has_copy = false;                           // the one project has its own Claude Code copy of the source
  std::string version;                             // in place of the one that a git tag would give
  emit::NamesInUse names_in_use;
  bool takes_dependencies = true;

  [[nodiscard]] SourceOptions installing_into(std::vector<os::Path> folders, bundle::Layout chosen) const {
    return {config, assignments, packs, Purpose::install, std::move(folders), chosen};
  }
};

/// How many of the projects are the source itself.
[[nodiscard]] std::size_t own_projects(const Source& source, const SourceOptions& options);

/// The built-in settings, then the source's settings file, its local one, the project's and the assignments. From here
/// on the source's tree lacks what git ignores, and has blank forms for what the project filled in.
[[nodiscard]] model::Settings load_settings(Source& source, const SourceOptions& options, Diagnostics& diagnostics);

}  // namespace ccgs::source
