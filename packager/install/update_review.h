#pragma once

#include <vector>

#include "diff/changes.h"
#include "install/plugin_store.h"
#include "install/project_change.h"
#include "install/update_guard.h"

/// What an update lets a pack do that the installed version could not. Call these after planning and before a commit.
namespace ccgs::install {

struct Update {
  std::string pack;
  Strings projects;  // all in which it is the same; none if only the plugin changes
  std::string old_version;
  std::string new_version;
  std::vector<diff::ItemChange> gained;
  diff::Approval approval;
  std::vector<diff::ItemChange> closed;  // the folders and hosts that the sandbox no longer opens
  UpdateKind kind = UpdateKind::update;
  std::string old_origin;  // in words
  std::string new_origin;
};

/// Adds an update for each of `changes` that has another version of `pack`.
/// `copy` is the plugin in the store that it updates, if any, with `stored_record`.
void review_update(std::vector<Update>& updates, const std::vector<ProjectChange>& changes, const bundle::Bundle& pack,
                   const std::optional<PluginId>& copy = {}, const bundle::InstalledPack& stored_record = {});

}  // namespace ccgs::install
