#include "codex/codex_home.h"

#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "bundle/layout.h"
#include "claude/frontmatter.h"
#include "model/names.h"
#include "os/environment.h"
#include "util/diagnostic.h"
#include "util/toml.h"
#include "util/unicode.h"
#include "util/version.h"

namespace ccgs::codex {
namespace {

/// The table is null if the file is absent or broken. Codex does not start with a broken one, and `doctor` reports it.
Json read_config(const os::Path& file) {
  return unless_it_fails([&] { return read_toml(file); }).value_or(Json());
}

/// Without a home folder there is no config of the user's.
Json user_config() {
  return unless_it_fails([] { return read_config(user_config_file()); }).value_or(Json());
}

std::vector<os::Path> skill_roots(const os::Path& folder, const Json& declared) {
  std::vector<os::Path> roots;
  for (const Json& item : declared) {
    const std::string path = text_field(item);
    if (path.starts_with("./") && !contains(path + "/", "/../")) {
      roots.push_back(folder / path.substr(2));
    }
  }
  if (roots.empty()) {
    roots.push_back(folder / "skills");
  }
  return roots;
}

std::optional<PluginManifest> manifest_in(const os::Path& folder) {
  for (const char* holder : {".codex-plugin", ".claude-plugin", ".cursor-plugin"}) {
    const os::Path file = folder / holder / "plugin.json";
    // Codex takes nothing from a manifest that it cannot read.
    const Json manifest =
        unless_it_fails([&] { return parse_json(os::read_file(file).bytes(), file.string()); }).value_or(Json());
    if (manifest.is_object()) {
      const std::string name = text_field(manifest, {"name"});
      return PluginManifest{file, trim(name).empty() ? folder.filename().string() : name,
                            skill_roots(folder, field(manifest, {"skills"}))};
    }
  }
  return std::nullopt;
}

/// The text decides if either version is not semver, or if only the hashes after their `+` differ.
bool codex_prefers(const std::string& version, const std::string& other) {
  const std::strong_ordering order = compare_versions(version, other);
  return is_semver(version) && is_semver(other) && std::is_neq(order) ? std::is_gt(order) : version > other;
}

/// An install deletes the versions before it, but goes on if it cannot. Codex then loads `local`, else the highest.
std::optional<os::Path> active_version(const os::Path& versions) {
  std::optional<std::string> active;
  for (const auto& [name, kind] : os::visible_entries(versions)) {
    if (kind != os::Kind::directory || !model::is_version(name)) {
      continue;
    }
    if (name == "local") {
      return versions / name;
    }
    if (!active || codex_prefers(name, *active)) {
      active = name;
    }
  }
  return active ? std::optional(versions / *active) : std::nullopt;
}

os::Path configured_path(const std::string& text) {
  return os::real_path(text.starts_with("~/") ? os::home_directory() / text.substr(2) : codex_home() / text);
}

constexpr int kSkillDepth = 6;
constexpr int kAgentDepth = 40;

/// Visits files, through links and each folder once. Like Codex, it skips a file or folder that it cannot read.
struct Walk {
  bool enters_dot_folders = false;
  std::set<os::Path> seen;

  void visit(const os::Path& folder, int depth, const std::function<void(const os::Path&)>& on_file) {
    const auto real = unless_it_fails([&] { return os::real_path(folder); });
    if (!real || !seen.insert(*real).second) {
      return;
    }
    for (const os::DirectoryEntry& entry : os::visible_entries(*real)) {
      const os::Path path = *real / entry.name;
      const os::Kind kind = entry.kind == os::Kind::link ? os::visible_kind(path) : entry.kind;
      if (kind == os::Kind::file) {
        succeeds([&] { on_file(path); });
      } else if (kind == os::Kind::directory && depth > 0 && (enters_dot_folders || !entry.name.starts_with('.'))) {
        visit(path, depth - 1, on_file);
      }
    }
  }
};

/// Empty if Codex does not take `file` as a skill.
std::string skill_name(const os::Path& file) {
  if (file.filename() != "SKILL.md" || os::status(file).kind != os::Kind::file) {
    return "";
  }
  const File content = os::read_file(file);
  const claude::Page page(decode_text(content.bytes(), file.string()), file.string());
  if (!content.bytes().starts_with("---") || page.text("description").empty()) {
    return "";
  }
  return page.text("name").empty() ? file.parent_path().filename().string() : one_line(page.text("name"));
}

std::vector<os::Path> loose_skill_roots(const os::Path& project) {
  std::vector<os::Path> roots;
  for (const os::Path& folder : project_folders(project)) {
    roots.insert(roots.end(), {folder / bundle::kLooseSkills, folder / ".codex/skills"});
  }
  // Without a home folder, or a Codex home, there are no skills in it.
  succeeds([&] { roots.push_back(os::home_directory() / bundle::kLooseSkills); });
  succeeds([&] {
    const os::Path skills = os::real_path(codex_home()) / "skills";
    roots.insert(roots.end(), {skills, skills / ".system"});
  });
  return roots;
}

}  // namespace

os::Path codex_home() {
  const auto chosen = os::environment("CODEX_HOME");
  return chosen ? os::Path(*chosen) : os::home_directory() / ".codex";
}

Json read_toml(const os::Path& file) {
  const auto found = os::read_if_present(file);
  return found ? parse_toml(found->bytes(), file.string()) : Json();
}

std::optional<os::Path> project_root(const os::Path& folder) {
  const Json chosen = field(user_config(), {"project_root_markers"});
  const Json markers = chosen.is_array() ? chosen : Json::array({".git"});
  return os::nearest_folder(os::real_path(folder), [&](const os::Path& above) {
    return std::ranges::any_of(
        markers, [&](const Json& marker) { return os::visible_kind(above / text_field(marker)) != os::Kind::missing; });
  });
}

std::vector<os::Path> project_folders(const os::Path& project) {
  std::vector<os::Path> folders = {os::real_path(project)};
  const os::Path root = project_root(project).value_or(folders.front());
  while (folders.front() != root && folders.front().has_relative_path()) {
    folders.insert(folders.begin(), folders.front().parent_path());
  }
  return folders;
}

std::optional<PluginManifest> enclosing_plugin(const os::Path& folder) {
  const auto manifest = manifest_in(folder);
  return manifest || !folder.has_relative_path() ? manifest : enclosing_plugin(folder.parent_path());
}

std::optional<EnabledPlugin> cached_plugin(const std::string& id) {
  const auto parts = split(id, '@');
  const auto inner =
      parts.size() == 2 ? RelPath::parse(std::string(parts[1]).append("/").append(parts[0])) : std::nullopt;
  if (!inner) {
    return std::nullopt;
  }
  // Codex cannot load a plugin from a cache that cannot be reached either.
  const auto versions = unless_it_fails([&] { return os::real_path(codex_home() / "plugins/cache" / inner->str()); });
  const auto folder = versions ? active_version(*versions) : std::nullopt;
  const auto manifest = folder ? manifest_in(*folder) : std::nullopt;
  return folder && manifest ? std::optional(EnabledPlugin{id, *folder, *manifest}) : std::nullopt;
}

std::vector<EnabledPlugin> enabled_plugins(const os::Path& project) {
  std::map<std::string, bool> enabled;
  const auto apply = [&](const Json& config) {
    const Json plugins = field(config, {"plugins"});
    for (const auto& [id, table] : plugins.items()) {
      const Json value = field(table, {"enabled"});
      bool& state = enabled.try_emplace(id, true).first->second;
      state = value.is_boolean() ? value.get<bool>() : state;
    }
  };
  apply(user_config());
  for (const os::Path& folder : project_folders(project)) {
    apply(read_config(folder / bundle::kConfigFile));
  }
  std::vector<EnabledPlugin> plugins;
  for (const auto& [id, is_on] : enabled) {
    if (const auto plugin = is_on ? cached_plugin(id) : std::nullopt) {
      plugins.push_back(*plugin);
    }
  }
  return plugins;
}

std::vector<SkillSwitch> skill_switches() {
  std::vector<SkillSwitch> switches;
  for (const Json& entry : field(user_config(), {"skills", "config"})) {
    const std::string path = text_field(entry, {"path"});
    const std::string name = text_field(entry, {"name"});
    const Json enabled = field(entry, {"enabled"});
    if (enabled.is_boolean() && path.empty() != name.empty()) {
      // A path that cannot be resolved names no skill that Codex has loaded.
      succeeds(
          [&] { switches.push_back({name, path.empty() ? os::Path() : configured_path(path), enabled.get<bool>()}); });
    }
  }
  return switches;
}

bool is_disabled(const std::vector<SkillSwitch>& switches, const std::string& name, const os::Path& file) {
  bool disabled = false;
  for (const SkillSwitch& entry : switches) {
    if (entry.name.empty() ? entry.file == file : entry.name == name) {
      disabled = !entry.enabled;
    }
  }
  return disabled;
}

std::vector<LoadedSkill> loaded_skills(const os::Path& project) {
  const std::vector<SkillSwitch> switches = skill_switches();
  std::vector<LoadedSkill> skills;
  Walk walk;
  const auto scan = [&](const os::Path& root, const std::string& plugin) {
    walk.visit(root, kSkillDepth, [&](const os::Path& file) {
      const std::string name = skill_name(file);
      if (name.empty()) {
        return;
      }
      const auto manifest = enclosing_plugin(file.parent_path());
      const std::string full_name = manifest ? manifest->name + ":" + name : name;
      if (!is_disabled(switches, full_name, file)) {
        skills.push_back({name, full_name, file, root, plugin});
      }
    });
  };
  for (const os::Path& root : loose_skill_roots(project)) {
    scan(root, "");
  }
  for (const EnabledPlugin& plugin : enabled_plugins(project)) {
    for (const os::Path& root : plugin.manifest.skill_roots) {
      scan(root, plugin.id);
    }
  }
  return skills;
}

std::vector<LoadedAgent> loaded_agents(const os::Path& project) {
  std::vector<LoadedAgent> agents;
  const auto take = [&](const os::Path& file) {
    if (file.extension() == ".toml") {
      const Json role = parse_toml(os::read_file(file).bytes(), file.string());
      if (role.contains("name") && role["name"].is_string()) {
        agents.push_back({std::string(trim(role["name"].get_ref<const std::string&>())), file});
      }
    }
  };
  Walk walk{.enters_dot_folders = true};
  for (const os::Path& folder : project_folders(project)) {
    walk.visit(folder / bundle::kAgents, kAgentDepth, take);
  }
  // Without a Codex home there are no agents in it.
  succeeds([&] { walk.visit(codex_home() / "agents", kAgentDepth, take); });
  return agents;
}

}  // namespace ccgs::codex
