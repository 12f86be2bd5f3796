#pragma once

#include <vector>

#include "diff/changes.h"
#include "install/plugin_store.h"
#include "install/project_change.h"
#include "install/release_trust.h"

/// Whether a pack may take the place of the one installed before it, and what it may then do that the other could not.
namespace ccgs::install {

/// How a new version relates to the installed one. A replacement comes from elsewhere, or nothing shows that it is the
/// newer one.
enum class UpdateKind { update, downgrade, replacement };

[[nodiscard]] const char* name_of(UpdateKind kind);

/// The origin in words: "URL#REF", "a release" or "a local source".
[[nodiscard]] std::string origin_phrase(const bundle::Origin& origin);

/// Adds an error (downgrade, new-origin, new-signer) about `place`, where `before` is recorded, unless `trust` allows
/// it.
void check_update(const bundle::InstalledPack& before, const bundle::Bundle& next, const TrustOptions& trust,
                  const os::Path& place, Diagnostics& diagnostics);

/// Checks in the same way each of `packs` that `project` has.
void check_update(const ProjectPlan& project, const std::vector<bundle::Bundle>& packs, const TrustOptions& trust,
                  Diagnostics& diagnostics);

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

/// Adds `update`, or its projects to one that says the same.
void add_update(std::vector<Update>& updates, Update update);

/// Adds an update for each of `changes` that has another version of `pack`, after planning and before a commit.
/// `copy` is the plugin in the store that it updates, if any, with `stored_record`.
void review_update(std::vector<Update>& updates, const std::vector<ProjectChange>& changes, const bundle::Bundle& pack,
                   const std::optional<PluginId>& copy = {}, const bundle::InstalledPack& stored_record = {});

}  // namespace ccgs::install
