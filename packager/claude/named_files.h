#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "claude/reading.h"

/// Files outside the usual folders that a pack's texts and scripts name.
namespace ccgs::claude {

/// Takes the scripts and the settings files among those of a project as starters, and reports the rest.
void read_named_files(Reading& reading);

/// Makes sure that the pack holds the scripts that `command` names. Returns one that the source should hold and lacks.
[[nodiscard]] std::optional<std::string> take_scripts(Reading& reading, std::string_view command);

}  // namespace ccgs::claude
