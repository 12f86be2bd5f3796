#pragma once

#include <vector>

#include "diff/approval.h"
#include "diff/changes.h"
#include "workflow/plugin_store.h"
#include "workflow/project_change.h"
#include "workflow/succession.h"

/// What an update lets a pack do that the installed version could not. Call these after planning and before a commit.
namespace ccgs::workflow {

struct Update {
  std::string pack;
  Strings projects;  // all in which it is the same; none if only the plugin changes
  std::string old_version;
  std::string new_version;
  std::vector<diff::Change> gained;
  diff::Approval approval;
  Succession kind = Succession::update;
  std::string old_origin;  // in words
  std::string new_origin;
};

/// Adds an update for each of `changes` that has another version of `pack`. `plugin` is empty for a loose export, and
/// `copy` is the one in the store that it updates, if any, with `stored_record`.
void review_update(std::vector<Update>& updates, const std::vector<ProjectChange>& changes, const Installable& pack,
                   const FileTree& plugin = {}, const std::optional<PluginId>& copy = {},
                   const install::InstalledPack& stored_record = {});

}  // namespace ccgs::workflow
