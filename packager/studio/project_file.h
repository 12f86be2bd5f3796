#pragma once

#include <map>
#include <string>
#include <string_view>

#include "util/text.h"

namespace ccgs::studio {

struct ProjectFile {
  std::map<std::string, std::string> values;  // by dotted key, without those that are empty or null
  Strings faults;
};

/// Reads `project.yaml` as CCGS's own scripts do. They take a subset of YAML and merge a block that is repeated, so a
/// YAML library would disagree with them.
[[nodiscard]] ProjectFile read_project_file(std::string_view text);

}  // namespace ccgs::studio
