#pragma once

#include "install/project_change.h"

namespace ccgs::install {

/// Whether the user's Codex config is known to trust each project, by its own folder or by its repository's.
[[nodiscard]] bool codex_trusts(const ProjectPlans& projects);

}  // namespace ccgs::install
