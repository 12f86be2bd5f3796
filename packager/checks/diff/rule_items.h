#pragma once

#include <string_view>

#include "diff/contents.h"

/// Both kinds of rule file are programs. Each call adds nothing, and returns false, unless the file holds only rules.
namespace ccgs::diff {

[[nodiscard]] bool add_exec_rules(Items& items, std::string_view text);
[[nodiscard]] bool add_guard_rules(Items& items, std::string_view text);

}  // namespace ccgs::diff
