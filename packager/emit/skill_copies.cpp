#include "emit/skill_copies.h"

#include <cstddef>
#include <string_view>

namespace ccgs::emit {
namespace {

RelPath copy_of(Emission& emission, const model::Skill& skill) {
  RelPath folder = bundle::loose_plugin_root(emission.name()) / "skill-files" / skill.name;
  const FileTree files = emission.is_plugin()
                             ? subtree(emission.out.plugin, RelPath("skills") / skill.name)
                             : subtree(emission.out.project, RelPath(bundle::kLooseSkills) / skill.name);
  for (const auto& [path, file] : files) {
    if (path != RelPath("SKILL.md") && !emission.out.project.contains(folder / path)) {
      emission.add_to_project(folder / path, file);
    }
  }
  return folder;
}

}  // namespace

std::string with_skill_copies(Emission& emission, std::string command) {
  for (const model::Skill& skill : emission.pack.skills) {
    if (skill.files.empty() || !skill.source.is_under(RelPath(".claude"))) {
      continue;
    }
    const std::string folder = skill.source.parent().str();
    for (std::size_t at = command.find(folder); at != std::string::npos; at = command.find(folder, at + 1)) {
      const std::string_view before = std::string_view(command).substr(0, at);
      const std::string_view after = std::string_view(command).substr(at + folder.size());
      const bool is_in_home = before.ends_with("~/") || before.ends_with("HOME/") || before.ends_with("HOME}/") ||
                              before.ends_with("HOME\"/");
      const bool is_whole = after.empty() || contains("/ \"';:", after.substr(0, 1));
      if (is_whole && !is_in_home && !after.starts_with("/SKILL.md")) {
        command.replace(at, folder.size(), copy_of(emission, skill).str());
      }
    }
  }
  return command;
}

}  // namespace ccgs::emit
