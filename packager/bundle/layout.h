#pragma once

#include <string>
#include <string_view>

#include "util/rel_path.h"

/// Where the parts of a pack go.
namespace ccgs::bundle {

enum class Layout { loose, plugin };

[[nodiscard]] constexpr const char* name_of(Layout layout) { return layout == Layout::loose ? "loose" : "plugin"; }

inline constexpr std::string_view kLooseSkills = ".agents/skills";
inline constexpr std::string_view kLooseHooks = ".codex/hooks";
inline constexpr std::string_view kHooksFile = ".codex/hooks.json";
inline constexpr std::string_view kConfigFile = ".codex/config.toml";
inline constexpr std::string_view kExecRulesFile = ".codex/rules/settings.rules";
inline constexpr std::string_view kModelsFile = ".codex/models.toml";
inline constexpr std::string_view kAgents = ".codex/agents";
inline constexpr std::string_view kAgentMemory = ".codex/agent-memory";
inline constexpr std::string_view kDocs = ".codex/docs";
inline constexpr std::string_view kRuleDocs = ".codex/docs/rules";
inline constexpr std::string_view kPluginManifest = ".codex-plugin/plugin.json";
/// Inside a plugin, the files that belong in a project.
inline constexpr std::string_view kProjectFiles = "assets/project";

/// What stands in for a Claude plugin's root in a loose install.
[[nodiscard]] inline RelPath loose_plugin_root(const std::string& pack) { return RelPath(".codex/packs") / pack; }

/// How the user calls a skill.
[[nodiscard]] inline std::string skill_call(Layout layout, const std::string& pack, std::string_view skill) {
  return (layout == Layout::plugin ? "$" + pack + ":" : "$").append(skill);
}

}  // namespace ccgs::bundle
