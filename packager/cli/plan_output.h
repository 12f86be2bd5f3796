#pragma once

#include "cli/command.h"
#include "install/project_change.h"

/// How the commands that change projects take their flags and show their Plans.
namespace ccgs::cli {

[[nodiscard]] Option clean_option();
[[nodiscard]] Option merge_option();
[[nodiscard]] Option force_option();
[[nodiscard]] plan::Policy policy_of(const Arguments& arguments);
[[nodiscard]] std::vector<os::Path> folders_of(const Arguments& arguments, const std::string& option);

/// Adds `projects` to the result and a summary of each to the lines; every step too for a dry run.
/// After an error it adds the last line instead, and returns false.
bool describe_plans(const install::ProjectPlans& plans, bool dry_run, Outcome& outcome);

/// Adds `commands` to the result, and a line for each of these calls to Codex.
void describe_commands(const Strings& commands, bool dry_run, Outcome& outcome);

[[nodiscard]] bool changes_anything(const install::ProjectPlans& plans);

/// True if no project gets a new pack or another layout, so that the first steps need no repeating.
[[nodiscard]] bool had_every_pack(const install::ProjectPlans& plans);

}  // namespace ccgs::cli
