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
inline constexpr std::string_view kLoosePacks = ".codex/packs";
inline constexpr std::string_view kHooksFile = ".codex/hooks.json";
inline constexpr std::string_view kConfigFile = ".codex/config.toml";
inline constexpr std::string_view kExecRulesFile = ".codex/rules/settings.rules";
inline constexpr std::string_view kModelsFile = ".codex/models.toml";
inline constexpr std::string_view kAgents = ".codex/agents";
inline constexpr std::string_view kAgentMemory = ".codex/agent-memory";
inline constexpr std::string_view kDocs = ".codex/docs";
inline constexpr std::string_view kRuleDocs = ".codex/docs/rules";
inline constexpr std::string_view kPluginManifest = ".codex-plugin/plugin.json";
inline constexpr std::string_view kPluginSkills = "skills";
inline constexpr std::string_view kPluginHooks = "hooks";
inline constexpr std::string_view kPluginHooksFile = "hooks/hooks.json";
inline constexpr std::string_view kPluginServers = ".mcp.json";
inline constexpr std::string_view kSignedFiles = ".codex-plugin/signed-files.json";
/// This is in the runner's folder, and the next two in that of the set-up skill.
inline constexpr std::string_view kHookTable = "table.json";
inline constexpr std::string_view kSetupScript = "scripts/setup.sh";
inline constexpr std::string_view kSetupPlan = "scripts/plan.json";
/// In that plan, this stands for the name of the marketplace that the plugin came from.
inline constexpr std::string_view kAnyMarketplace = "@<marketplace>";
/// The folder inside a plugin for the files that belong in a project.
inline constexpr std::string_view kProjectFiles = "assets/project";

[[nodiscard]] inline RelPath descriptor_path(const std::string& pack, Layout layout) {
  return RelPath(".codex/manifest/" + pack + "." + name_of(layout) + ".json");
}

/// The checksums of the Claude Code files that the pack was made from. They are in the project, since any change to a
/// plugin costs its hooks their approval.
[[nodiscard]] inline RelPath source_sums_path(const std::string& pack) {
  return RelPath(".codex/manifest/" + pack + ".sums");
}
/// Their first line, if they are of the project's own files, memories included.
inline constexpr std::string_view kOwnSums =
    "# This project's own Claude Code files, as they were when the pack was made.\n";
/// It stands for the sum of a file whose edits are in force at once.
inline constexpr std::string_view kAnySum = "----------------------------------------------------------------";

/// The file at the top of an output folder that lists the files that the last build wrote.
inline constexpr std::string_view kBuildRecord = ".ccgs-pack-build.json";

/// The folder of the texts that solve conflicts between a project's Claude Code files and a pack's source.
inline constexpr std::string_view kSolutions = ".codex/manifest/solved";

/// The file in which a project keeps its settings for a pack.
[[nodiscard]] inline RelPath settings_path(const std::string& pack) { return RelPath(kLoosePacks) / (pack + ".toml"); }

/// The folder, in a plugin or a project, that holds the pack's runner and its table.
[[nodiscard]] inline RelPath runner_folder(const std::string& pack, Layout layout) {
  return RelPath(layout == Layout::plugin ? kPluginHooks : kLooseHooks) / (pack + "-adapter");
}

/// The start of each runner's name. The platform follows, as in `ccgs-hook-linux-x64`.
inline constexpr std::string_view kRunnerPrefix = "ccgs-hook-";
/// Many games send `*.exe` to LFS, and a clone without LFS would get only a pointer.
inline constexpr std::string_view kRunnerAttributes = " binary -filter -lockable";

/// What stands in for a Claude plugin's root in a loose install.
[[nodiscard]] inline RelPath loose_plugin_root(const std::string& pack) { return RelPath(kLoosePacks) / pack; }

/// The file for what does not fit into the pack's block in the `AGENTS.md` of `folder`.
[[nodiscard]] inline RelPath continuation_file(const std::string& pack, const RelPath& folder) {
  return RelPath(kDocs) / "instructions" / pack / folder / "continued.md";
}

/// Where the block for the `AGENTS.md` at `path` goes if Claude Code reads that file too.
[[nodiscard]] inline RelPath moved_block_path(const std::string& pack, const RelPath& path) {
  return continuation_file(pack, path.parent()).parent() / "block.md";
}

/// Whether `path` lies below one of the folders named here.
[[nodiscard]] inline bool is_in(std::string_view folder, std::string_view path) {
  return path.starts_with(folder) && path.substr(folder.size()).starts_with('/');
}

[[nodiscard]] inline RelPath role_file(const std::string& agent) { return RelPath(kAgents) / (agent + ".toml"); }

/// Where a plugin holds what a loose install has at `path`, which is among the skills or the hook scripts.
[[nodiscard]] inline std::string plugin_place(std::string_view path) {
  return std::string(path.substr(path.find('/') + 1));
}

/// Where a loose install of `pack` holds what its plugin has at `path`.
[[nodiscard]] inline RelPath loose_place(const std::string& pack, const RelPath& path) {
  return path.str() == kPluginHooksFile          ? RelPath(kHooksFile)
         : path.is_under(RelPath(kPluginSkills)) ? RelPath(kLooseSkills).parent() / path
         : path.is_under(RelPath(kPluginHooks))  ? RelPath(kLooseHooks).parent() / path
                                                 : loose_plugin_root(pack) / path;
}

/// The sentence by which a file says that it is the pack's. With no `pack`, several can share the file.
[[nodiscard]] inline std::string managed_notice(const std::string& pack) {
  return "Managed by ccgs-pack, for " + (pack.empty() ? "each pack that has it" : "the pack " + pack) + ".";
}

/// Codex shows the model at most 40,000 bytes of a command's output, and some of those are its own.
inline constexpr std::size_t kLongestWholeOutput = 39'000;
/// Codex's list of skills has at most so many characters of one description, and so many tokens in all.
inline constexpr std::size_t kLongestListedDescription = 1024;
inline constexpr std::size_t kMostSkillTokens = 10'000;

/// How the user calls a skill.
[[nodiscard]] inline std::string skill_call(Layout layout, const std::string& pack, std::string_view skill) {
  return (layout == Layout::plugin ? "$" + pack + ":" : "$").append(skill);
}

}  // namespace ccgs::bundle
