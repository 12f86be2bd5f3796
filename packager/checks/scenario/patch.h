#pragma once

#include <string>

#include "scenario/workspace.h"

/// Codex's `apply_patch` format. What cannot apply throws a `Failure` (scenario-failed).
namespace ccgs::scenario {

/// The patch that a model would send for a `patch`, `write` or `edit` step.
[[nodiscard]] std::string patch_text(const Step& step, const Workspace& workspace);

/// Changes the project, and returns what the tool would answer.
[[nodiscard]] std::string apply_patch(const std::string& patch, const Workspace& workspace);

}  // namespace ccgs::scenario
