#include "codex/loaded_assets.h"

#include <functional>
#include <nlohmann/json.hpp>
#include <set>

#include "bundle/layout.h"
#include "claude/frontmatter.h"
#include "codex/codex_home.h"
#include "os/environment.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs::codex {
namespace {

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
