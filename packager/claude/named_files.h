#pragma once

#include <set>
#include <string_view>

#include "claude/reading.h"

/// Files outside the usual folders that a pack's texts and scripts name.
namespace ccgs::claude {

/// Takes the scripts among those of a project as starters, and reports the rest.
void read_named_files(Reading& reading);

/// Each word with a slash, without what only leads to a root: `./`, `../`, `/` or a variable.
[[nodiscard]] std::set<std::string_view> paths_in(std::string_view text);

}  // namespace ccgs::claude
