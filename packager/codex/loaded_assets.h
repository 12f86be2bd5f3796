#pragma once

#include <string>
#include <vector>

#include "os/disk.h"

/// The skills and agents that Codex would load in a project. What cannot be read is passed over, as Codex does.
namespace ccgs::codex {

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
