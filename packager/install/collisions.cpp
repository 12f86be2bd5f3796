#include "install/collisions.h"

#include <fmt/core.h>
#include <algorithm>
#include <functional>
#include <map>
#include "model/names.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs::install {
namespace {

using IsOwn = std::function<bool(const os::Path&)>;

/// `inner` as a scan meets it: with the links in its folders resolved.
os::Path as_scanned(const os::Path& project, const os::Path& inner) {
  const os::Path path = project / inner;
  // No scan meets a path whose links cannot be resolved, so its spelling does not matter.
  return unless_it_fails([&] { return os::real_path(path.parent_path()) / path.filename(); }).value_or(path);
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

void find_skills(const bundle::Descriptor& pack, const ProjectAssets& assets, const IsOwn& is_own, Collisions& found) {
  const os::Path& project = assets.root;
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
  const std::vector<codex::LoadedSkill>& skills = assets.skills;
  const auto our_file = [&](const std::string& name) {
    const auto cached = std::ranges::find_if(
        skills, [&](const codex::LoadedSkill& skill) { return in_own_plugin(skill) && skill.name == name; });
    return is_loose ? skill_target(project, name) : cached == skills.end() ? os::Path() : cached->file;
  };
  const std::set<std::string> names(pack.skills.begin(), pack.skills.end());
  for (const codex::LoadedSkill& other : skills) {
    if (!names.contains(other.name) || is_own(other.file) || in_own_plugin(other)) {
      continue;
    }
    const os::Path file = our_file(other.name);
    if (!codex::is_disabled(assets.switches, prefix + other.name, file)) {
      found.skills.push_back({file, other, other.full_name == prefix + other.name});
    }
  }
}

void find_agents(const bundle::Descriptor& pack, const ProjectAssets& assets, const IsOwn& is_own, Collisions& found) {
  for (const auto& [name, model] : pack.agents) {
    if (model::is_builtin_role(name)) {
      found.agents.push_back({name, agent_target(assets.root, name), std::nullopt});
    }
  }
  for (const codex::LoadedAgent& other : assets.agents) {
    if (pack.agents.contains(other.name) && !is_own(other.file)) {
      found.agents.push_back({other.name, agent_target(assets.root, other.name), other.file});
    }
  }
}

void find_instructions(const os::Path& file, Collisions& found) {
  for (const os::DirectoryEntry& entry : os::list_directory(file.parent_path())) {
    const os::Path other = file.parent_path() / entry.name;
    if (entry.name == "AGENTS.override.md" && os::target_status(other).kind == os::Kind::file) {
      found.overrides.push_back(other);
    } else if (other != file && fold_name(entry.name) == fold_name(file.filename().string())) {
      found.other_cases.push_back(other);
    }
  }
}

/// Looks at the first folder on the way to `path` that the project lacks.
void find_folder_in_other_case(const os::Path& root, const RelPath& path, Collisions& found) {
  os::Path folder = root;
  for (const std::string_view name : split(path.str(), '/')) {
    if (os::status(folder / name).kind == os::Kind::missing) {
      for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
        if (fold_name(entry.name) == fold_name(name)) {
          found.folders.emplace(folder / entry.name, name);
        }
      }
      return;
    }
    folder /= name;
  }
}

constexpr std::size_t kNamesShown = 5;

/// An entry by name would switch off both of two loose skills, and a plugin's paths change with its version.
std::string disabling_hint(const codex::LoadedSkill& skill, bool is_one) {
  const std::string entry = fmt::format(
      "add the lines `[[skills.config]]`, `{}` and `enabled = false` to {}",
      skill.plugin.empty() ? "path = " + toml_string(skill.file.string()) : "name = " + toml_string(skill.full_name),
      codex::user_config_file().string());
  if (is_one) {
    return "to switch the other one off, " + entry;
  }
  if (skill.plugin.empty()) {
    return fmt::format("move them out of this folder, or switch each off: for `{}`, {}", skill.name, entry);
  }
  return fmt::format(
      "to switch the whole plugin off in this project, set `enabled = false` under `[plugins.{}]` in its {}; "
      "for one skill, {}",
      toml_key(skill.plugin), bundle::kConfigFile, entry);
}

Diagnostic skill_warning(const std::vector<SkillCollision>& group, const bundle::Descriptor& pack) {
  const SkillCollision& first = group.front();
  const bool is_one = group.size() == 1;
  const std::string holder =
      first.other.plugin.empty() ? "this folder" : fmt::format("the enabled plugin `{}`", first.other.plugin);
  const std::string effect = first.ambiguous
                                 ? fmt::format("`${}` will load neither", first.other.full_name)
                                 : fmt::format("Codex will offer both, the other as `${}`", first.other.full_name);
  const std::string ours = first.ours.empty() ? fmt::format("in the plugin `{}`", pack.pack) : first.ours.string();
  Diagnostic warning{.code = "skill-collision", .hint = disabling_hint(first.other, is_one)};
  if (is_one) {
    warning.place = {first.other.file.string()};
    warning.message = fmt::format("`{}` also has a skill named `{}`, so {}", pack.pack, first.other.name, effect);
    warning.notes = {"the pack's is " + ours};
  } else {
    const Strings names = list_of(group, [](const SkillCollision& skill) { return skill.other.name; });
    warning.place = {first.other.root.string()};
    warning.message = fmt::format("{} in {} have the names of skills of `{}`: {}", counted(group.size(), "skill"),
                                  holder, pack.pack, short_code_list(names, kNamesShown));
    warning.notes = {fmt::format("for example, {}", effect), "the pack's is " + ours,
                     "the other is " + first.other.file.string()};
  }
  return warning;
}

Diagnostic agent_error(const AgentCollision& agent, const bundle::Descriptor& pack) {
  const std::string in_source =
      "rename the pack's agent with a `[[patch]]` of its `name`, or list it in `source.exclude`";
  if (!agent.other) {
    return {.code = "agent-collision",
            .place = {agent.ours.string()},
            .message = fmt::format("the agent `{}` of `{}` would replace Codex's built-in role", agent.name, pack.pack),
            .hint = in_source};
  }
  return {.code = "agent-collision",
          .place = {agent.other->string()},
          .message = fmt::format("`{}` also has an agent named `{}`, and Codex keeps only one", pack.pack, agent.name),
          .hint = "change `name` in this file or move the file away; or " + in_source,
          .notes = {"the pack's is " + agent.ours.string()}};
}

}  // namespace

Collisions find_collisions(const bundle::Descriptor& pack, const ProjectAssets& project,
                           const std::set<RelPath>& ours) {
  const os::Path& root = project.root;
  std::optional<std::set<os::Path>> own;  // slow to resolve, and needed only once a name is shared
  const IsOwn is_own = [&](const os::Path& file) {
    return (own ? *own : own.emplace(own_files(pack, root, ours))).contains(file);
  };
  Collisions found;
  find_skills(pack, project, is_own, found);
  find_agents(pack, project, is_own, found);
  for (const std::string& block : pack.blocks) {
    if (const auto path = RelPath::parse(block); path && path->name() == "AGENTS.md") {
      // The plan reports a folder of the pack that cannot be read.
      succeeds([&] { find_instructions(root / block, found); });
    }
  }
  std::set<RelPath> folders;
  std::ranges::for_each(pack.blocks, [&](const std::string& path) { folders.insert(RelPath(path).parent()); });
  std::ranges::for_each(pack.seeds, [&](const auto& seed) { folders.insert(RelPath(seed.first).parent()); });
  for (const RelPath& folder : folders) {
    succeeds([&] { find_folder_in_other_case(root, folder, found); });  // as above
  }
  return found;
}

void check_collisions(const bundle::Descriptor& pack, const ProjectAssets& project, const std::set<RelPath>& ours,
                      Diagnostics& diagnostics, const Strings& switched) {
  Collisions found = find_collisions(pack, project, ours);
  std::erase_if(found.skills, [&](const SkillCollision& skill) { return has_item(switched, skill.other.plugin); });
  report_collisions(found, pack, diagnostics);
}

void report_collisions(const Collisions& found, const bundle::Descriptor& pack, Diagnostics& diagnostics) {
  std::map<os::Path, std::vector<SkillCollision>> by_root;
  for (const SkillCollision& skill : found.skills) {
    by_root[skill.other.root].push_back(skill);
  }
  for (const auto& [root, group] : by_root) {
    diagnostics.warning(skill_warning(group, pack));
  }
  for (const AgentCollision& agent : found.agents) {
    diagnostics.error(agent_error(agent, pack));
  }
  if (const auto& plugin = found.prefixing_plugin) {
    diagnostics.warning(
        {.code = "skills-prefixed",
         .place = {plugin->file.string()},
         .message =
             fmt::format("because of this manifest the skills will answer only to `${}:NAME`, while the texts of "
                         "`{}` say `$NAME`",
                         plugin->name, pack.pack),
         .hint = "move the manifest's plugin into a folder of its own, or install the pack as a plugin"});
  }
  for (const os::Path& other : found.overrides) {
    diagnostics.warning(
        {.code = "instructions-hidden",
         .place = {other.string()},
         .message = fmt::format("Codex reads this file in place of the AGENTS.md beside it, so it will miss the "
                                "instructions of `{}`",
                                pack.pack),
         .hint = "move its text into AGENTS.md, and delete it"});
  }
  for (const auto& [other, name] : found.folders) {
    diagnostics.warning(
        {.code = "folder-case",
         .place = {other.string()},
         .message = fmt::format("`{}` has files in `{}/`, which is this folder on Windows and macOS, "
                                "and a second one here",
                                pack.pack, name),
         .hint = "give both one spelling before you commit, or list their sources in `source.exclude`"});
  }
  for (const os::Path& other : found.other_cases) {
    diagnostics.warning({.code = "instructions-case",
                         .place = {other.string()},
                         .message = "this name differs from AGENTS.md only in letter case, so the two are one file on "
                                    "macOS, and on Linux Codex does not read this one",
                         .hint = "rename it to AGENTS.md, or move its text there"});
  }
}

}  // namespace ccgs::install
