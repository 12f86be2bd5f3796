#include "install/collisions.h"

#include <algorithm>
#include <functional>

#include "model/names.h"
#include "util/unicode.h"

namespace ccgs::install {
namespace {

using IsOwn = std::function<bool(const os::Path&)>;

/// `inner` as a scan meets it: with the links in its folders resolved.
os::Path as_scanned(const os::Path& project, const os::Path& inner) {
  os::Path path = project / inner;
  Diagnostics().attempt([&] { path = os::real_path(path.parent_path()) / path.filename(); });
  return path;
}

os::Path skill_target(const os::Path& project, const std::string& name) {
  return as_scanned(project, os::Path(bundle::kLooseSkills) / name / "SKILL.md");
}

os::Path agent_target(const os::Path& project, const std::string& name) {
  return as_scanned(project, os::Path(bundle::kAgents) / (name + ".toml"));
}

std::set<os::Path> own_files(const bundle::Descriptor& pack, const os::Path& project, const std::set<RelPath>& ours) {
  std::set<os::Path> files;
  for (const RelPath& path : ours) {
    if (path.name() == "SKILL.md" || path.extension() == ".toml") {
      files.insert(as_scanned(project, path.str()));
    }
  }
  if (pack.layout == bundle::Layout::loose) {
    for (const std::string& name : pack.skills) {
      files.insert(skill_target(project, name));
    }
  }
  for (const auto& [name, model] : pack.agents) {
    files.insert(agent_target(project, name));
  }
  return files;
}

void find_skills(const bundle::Descriptor& pack, const os::Path& project, const IsOwn& is_own, Collisions& found) {
  const bool is_loose = pack.layout == bundle::Layout::loose;
  if (is_loose && !pack.skills.empty()) {
    found.prefixing_plugin = codex::enclosing_plugin(project / bundle::kLooseSkills);
  }
  const std::string prefix = !is_loose                ? pack.pack + ":"
                             : found.prefixing_plugin ? found.prefixing_plugin->name + ":"
                                                      : "";
  const auto in_own_plugin = [&](const codex::LoadedSkill& skill) {
    return !is_loose && skill.plugin.starts_with(pack.pack + "@");
  };
  const std::vector<codex::SkillSwitch> switches = codex::skill_switches();
  const std::vector<codex::LoadedSkill> skills = codex::loaded_skills(project);
  const auto our_file = [&](const std::string& name) {
    const auto cached = std::ranges::find_if(
        skills, [&](const codex::LoadedSkill& skill) { return in_own_plugin(skill) && skill.name == name; });
    return is_loose ? skill_target(project, name) : cached == skills.end() ? os::Path() : cached->file;
  };
  for (const codex::LoadedSkill& other : skills) {
    if (!has_item(pack.skills, other.name) || is_own(other.file) || in_own_plugin(other)) {
      continue;
    }
    const os::Path file = our_file(other.name);
    if (!codex::is_disabled(switches, prefix + other.name, file)) {
      found.skills.push_back({file, other, other.full_name == prefix + other.name});
    }
  }
}

void find_agents(const bundle::Descriptor& pack, const os::Path& project, const IsOwn& is_own, Collisions& found) {
  for (const auto& [name, model] : pack.agents) {
    if (model::is_builtin_role(name)) {
      found.agents.push_back({name, agent_target(project, name), std::nullopt});
    }
  }
  for (const codex::LoadedAgent& other : codex::loaded_agents(project)) {
    if (pack.agents.contains(other.name) && !is_own(other.file)) {
      found.agents.push_back({other.name, agent_target(project, other.name), other.file});
    }
  }
}

void find_instructions(const os::Path& file, Collisions& found) {
  for (const os::DirectoryEntry& entry : os::list_directory(file.parent_path())) {
    const os::Path other = file.parent_path() / entry.name;
    if (entry.name == "AGENTS.override.md" && os::target_status(other).kind == os::Kind::file) {
      found.overrides.push_back({file, other});
    } else if (other != file && fold_name(entry.name) == fold_name(file.filename().string())) {
      found.other_cases.push_back({file, other});
    }
  }
}

}  // namespace

Collisions find_collisions(const bundle::Descriptor& pack, const os::Path& project, const std::set<RelPath>& ours) {
  const os::Path root = os::real_path(project);
  std::optional<std::set<os::Path>> own;  // slow to resolve, and needed only once a name is shared
  const IsOwn is_own = [&](const os::Path& file) {
    return (own ? *own : own.emplace(own_files(pack, root, ours))).contains(file);
  };
  Collisions found;
  find_skills(pack, root, is_own, found);
  find_agents(pack, root, is_own, found);
  for (const std::string& block : pack.blocks) {
    if (const auto path = RelPath::parse(block); path && path->name() == "AGENTS.md") {
      Diagnostics().attempt([&] { find_instructions(root / block, found); });
    }
  }
  return found;
}

void check_collisions(const bundle::Descriptor& pack, const os::Path& project, const std::set<RelPath>& ours,
                      Diagnostics& diagnostics, const Strings& switched) {
  Collisions found = find_collisions(pack, project, ours);
  std::erase_if(found.skills, [&](const SkillCollision& skill) { return has_item(switched, skill.other.plugin); });
  report_collisions(found, pack, diagnostics);
}

}  // namespace ccgs::install
