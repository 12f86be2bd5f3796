#pragma once

#include "install/project_change.h"
#include "install/release_trust.h"
#include "install/update_review.h"
#include "source/source_settings.h"

namespace ccgs::commands {

struct InstallRequest {
  std::vector<os::Path> projects;  // with none, a project pack goes into the current folder
  Strings source;                  // SOURCE and its options, as they would be typed in any folder; for later hints
  plan::Policy policy;
  install::TrustOptions trust;
  bool plugin_only = false;
  bool dry_run = false;
};

struct InstalledPlugin {
  bundle::Descriptor descriptor;
  bundle::Origin origin;
  std::string id;
  std::string setup;     // the skill that sets a project up, or empty
  bool enabled = false;  // in the user's config, and so in every project
  bool is_new = false;   // Codex gets a new copy
  bool has_hooks = false;
  bool has_projects = false;  // now or from an earlier run
  Strings left_copy;          // projects that named another copy, which other projects go on using
  Strings kept;               // projects that keep another build, in a run that names none
};

struct InstallResult {
  std::vector<InstalledPlugin> plugins;  // one for each copy
  Strings commands;                      // for Codex
  install::ProjectPlans projects;
  std::vector<install::Update> updates;
  bool changed = false;
};

/// All or nothing. Throws a `Failure` only before it has changed anything.
[[nodiscard]] InstallResult install_packs(const std::vector<bundle::Bundle>& packs, const InstallRequest& request,
                                          Diagnostics& diagnostics);

}  // namespace ccgs::commands
