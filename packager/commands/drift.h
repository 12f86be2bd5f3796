#pragma once

#include "install/project_change.h"

/// The faults for which `export --check` and `sync --check` fail.
namespace ccgs::commands {

/// Reports the files that the plan would change.
void report_drift(const install::ProjectPlan& project, const std::string& hint, Diagnostics& diagnostics);

/// A run keeps these edits like any other. But Codex runs a changed script unasked, so a check must not pass it.
void report_edited_programs(const install::ProjectPlan& project, Diagnostics& diagnostics);

}  // namespace ccgs::commands
