#pragma once

#include <string>

#include "emit/emission.h"

namespace ccgs::emit {

/// A project's hook or server starts in the project, where the plugin layout has no skills. So each skill whose files
/// `command` names is copied there, and the result names the copy. The skills must be emitted first.
[[nodiscard]] std::string with_skill_copies(Emission& emission, std::string command);

}  // namespace ccgs::emit
