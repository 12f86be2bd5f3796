#pragma once

#include <vector>

#include "cli/command.h"
#include "install/update_review.h"

/// How `diff` and an update show what changed in a pack.
namespace ccgs::cli {

/// The changes with this effect.
[[nodiscard]] Json changes_json(const std::vector<diff::ItemChange>& changes, diff::Effect effect);
void describe_changes(const std::vector<diff::ItemChange>& changes, diff::Effect effect, Strings& lines);
/// Skills and agents by name, and documents by folder.
void summarise_content(const std::vector<diff::ItemChange>& changes, Strings& lines);

[[nodiscard]] Json approval_json(const diff::Approval& approval);
void describe_approval(const diff::Approval& approval, Strings& lines);

/// Adds `updates` to the result, and the power that each gains to the lines.
void describe_updates(const std::vector<install::Update>& updates, Outcome& outcome);

/// The verb of the last line: "Updated to" only if each of `updates` is one.
[[nodiscard]] const char* update_verb(const std::vector<install::Update>& updates);

}  // namespace ccgs::cli
