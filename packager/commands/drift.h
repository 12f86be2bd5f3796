#pragma once

#include "install/project_change.h"

/// The faults for which `export --check` and `sync --check` fail.
namespace ccgs::commands {

/// Reports the files that the plan would change.
void report_drift(const install::ProjectPlan& project, const std::string& hint, Diagnostics& diagnostics);

/// A run keeps these edits like any other. But Codex runs a changed script unasked, so a check must not pass it.
void report_edited_programs(const install::ProjectPlan& project, Diagnostics& diagnostics);

/// Reports what has been added to a role, a permission profile or the runner's folder of `pack`, and acts outside the
/// sandbox.
void report_added_powers(const os::Path& project, const bundle::Bundle& pack, Diagnostics& diagnostics);

}  // namespace ccgs::commands
