#pragma once

#include <vector>

#include "cli/command.h"
#include "install/project_change.h"
#include "install/update_review.h"

/// How commands show what changes in a pack or a project, and the flags of those that change projects.
namespace ccgs::cli {

/// The changes with this effect.
[[nodiscard]] Json changes_json(const std::vector<diff::ItemChange>& changes, diff::Effect effect);
void describe_changes(const std::vector<diff::ItemChange>& changes, diff::Effect effect, Strings& lines);

[[nodiscard]] Json approval_json(const diff::Approval& approval);
void describe_approval(const diff::Approval& approval, Strings& lines);

/// Adds `updates` to the result, and the power that each gains to the lines.
void describe_updates(const std::vector<install::Update>& updates, Outcome& outcome);

/// The verb of the last line: "Updated to" only if each of `updates` is one.
[[nodiscard]] const char* update_verb(const std::vector<install::Update>& updates);

inline const Option kCleanOption = {.name = "--clean",
                                    .help = "Regenerate all that the pack owns, after saving what you edited"};
inline const Option kMergeOption = {
    .name = "--merge", .help = "Add our entries to your config and hooks, and merge your edits with an update"};
inline const Option kForceOption = {.name = "--force",
                                    .help = "Replace what is in the way; it is saved under .codex/backups"};

[[nodiscard]] plan::Policy policy_of(const Arguments& arguments);
[[nodiscard]] std::vector<os::Path> folders_of(const Arguments& arguments, const std::string& option);

/// Adds `projects` to the result and a summary of each to the lines; every step too for a dry run that `lists_steps`.
/// After an error it adds the last line instead, and returns false.
bool describe_plans(const install::ProjectPlans& plans, bool dry_run, Outcome& outcome, bool lists_steps = true);

/// Adds `commands` to the result, and a line for each of these calls to Codex.
void describe_commands(const Strings& commands, bool dry_run, Outcome& outcome);

/// True if no project gets a new pack or another layout, so that the first steps need no repeating.
[[nodiscard]] bool had_every_pack(const install::ProjectPlans& plans);

}  // namespace ccgs::cli
