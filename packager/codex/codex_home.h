#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/disk.h"
#include "util/json.h"

/// What Codex is set up to load, read from its files. A file that is broken or unreadable counts as absent.
namespace ccgs::codex {

/// `CODEX_HOME`, else `~/.codex`. Throws a `Failure` (no-home) when there is neither.
[[nodiscard]] os::Path codex_home();
[[nodiscard]] inline os::Path user_config_file() { return codex_home() / "config.toml"; }

/// The file's table; null if there is no file. Unlike the rest, it throws a `Failure` (bad-toml, cannot-read).
[[nodiscard]] Json read_toml(const os::Path& file);

/// The nearest real folder, from `folder` upward, that holds one of the user's `project_root_markers`.
[[nodiscard]] std::optional<os::Path> project_root(const os::Path& folder);

/// The folders whose `.codex` and `.agents` Codex reads: from the root down to `project`, or `project` alone.
[[nodiscard]] std::vector<os::Path> project_folders(const os::Path& project);

struct PluginManifest {
  os::Path file;
  std::string name;
  std::vector<os::Path> skill_roots;
};

/// The nearest manifest in `folder` or above it. Its name prefixes each skill below, even across a git root.
[[nodiscard]] std::optional<PluginManifest> enclosing_plugin(const os::Path& folder);

struct EnabledPlugin {
  std::string id;   // NAME@MARKETPLACE
  os::Path folder;  // its cached copy
  PluginManifest manifest;
};

/// The version that Codex would load, whether it is on or not.
[[nodiscard]] std::optional<EnabledPlugin> cached_plugin(const std::string& id);

/// The plugins that are on by the user's config, overridden by the project's as once it is trusted. A plugin with no
/// cached copy is left out.
[[nodiscard]] std::vector<EnabledPlugin> enabled_plugins(const os::Path& project);

/// One `[[skills.config]]` entry. It has a name or a path.
struct SkillSwitch {
  std::string name;  // with its plugin's prefix
  os::Path file;     // the real path of a SKILL.md
  bool enabled = true;
};

/// The switches in the user's config alone, because Codex ignores those of a project.
[[nodiscard]] std::vector<SkillSwitch> skill_switches();
[[nodiscard]] bool is_disabled(const std::vector<SkillSwitch>& switches, const std::string& name, const os::Path& file);

struct LoadedSkill {
  std::string name;
  std::string full_name;  // what follows `$`
  os::Path file;          // a real path
  os::Path root;
  std::string plugin;  // NAME@MARKETPLACE, or empty
};

struct LoadedAgent {
  std::string name;
  os::Path file;  // as found, so possibly a link
};

/// The skills that Codex loads in `project`: each file once, and none that the user has switched off.
[[nodiscard]] std::vector<LoadedSkill> loaded_skills(const os::Path& project);
[[nodiscard]] std::vector<LoadedAgent> loaded_agents(const os::Path& project);

}  // namespace ccgs::codex
