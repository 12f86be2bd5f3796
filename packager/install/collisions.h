#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bundle/descriptor.h"
#include "codex/codex_config.h"
#include "codex/codex_home.h"
#include "util/diagnostic.h"

namespace ccgs::install {

struct SkillCollision {
  os::Path ours;  // empty while the pack's own plugin is not enabled
  codex::LoadedSkill other;
  bool ambiguous = false;  // the full names match too, so a mention loads neither
};

struct AgentCollision {
  std::string name;
  os::Path ours;
  std::optional<os::Path> other;  // none for a built-in role
};

/// What Codex would confuse with a pack's assets in a project, or load in their place.
struct Collisions {
  std::vector<SkillCollision> skills;
  std::vector<AgentCollision> agents;
  std::optional<codex::PluginManifest> prefixing_plugin;
  std::vector<os::Path> overrides;          // an AGENTS.override.md beside an AGENTS.md
  std::vector<os::Path> other_cases;        // agents.md for AGENTS.md
  std::map<os::Path, std::string> folders;  // each of the project's, to the pack's own spelling of its name
};

/// What Codex loads in a project today. It is read once for all the packs.
struct ProjectAssets {
  explicit ProjectAssets(const os::Path& project)
      : root(os::real_path(project)),
        switches(codex::skill_switches()),
        skills(codex::loaded_skills(root)),
        agents(codex::loaded_agents(root)) {}

  os::Path root;
  std::vector<codex::SkillSwitch> switches;
  std::vector<codex::LoadedSkill> skills;
  std::vector<codex::LoadedAgent> agents;
};

/// Finds what the pack would collide with, and only reads. `ours` holds the project paths that the pack owns already;
/// they and the paths that it will write never count as collisions.
[[nodiscard]] Collisions find_collisions(const bundle::Descriptor& pack, const ProjectAssets& project,
                                         const std::set<RelPath>& ours);

void report_collisions(const Collisions& found, const bundle::Descriptor& pack, Diagnostics& diagnostics);

/// Finds and reports. The plugins in `switched` are those that the same change turns on or off in the project.
void check_collisions(const bundle::Descriptor& pack, const ProjectAssets& project, const std::set<RelPath>& ours,
                      Diagnostics& diagnostics, const Strings& switched = {});

}  // namespace ccgs::install
