#pragma once

#include "install/deliveries.h"
#include "install/update_review.h"

/// What `install`, `export`, `sync` and `update` share: they differ only in how they come by their deliveries.
namespace ccgs::commands {

struct DeliveryRequest {
  plan::Policy policy;
  install::TrustOptions trust;
  bool dry_run = false;
  bool plugin_only = false;
  bool if_installed = false;  // leave out each loose pack that a project does not have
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

struct Delivered {
  std::vector<InstalledPlugin> plugins;  // one for each copy
  Strings commands;                      // for Codex
  install::ProjectPlans projects;
  std::vector<install::Update> updates;
  bool changed = false;
};

/// A refusal of one delivery stops them all.
[[nodiscard]] Delivered deliver(const std::vector<install::Delivery>& deliveries, const DeliveryRequest& request,
                                Diagnostics& diagnostics);

/// One delivery of plugins, all or nothing. Throws a `Failure` only before it has changed anything.
[[nodiscard]] Delivered install_packs(const install::Delivery& delivery, const DeliveryRequest& request,
                                      Diagnostics& diagnostics);

}  // namespace ccgs::commands
