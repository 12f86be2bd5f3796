#pragma once

#include "install/project_change.h"
#include "install/release_trust.h"
#include "install/update_review.h"
#include "source/source_settings.h"

namespace ccgs::commands {

struct ExportRequest {
  std::string source;
  source::SourceOptions options;
  std::vector<os::Path> projects;
  plan::Policy policy;
  install::TrustOptions trust;
  bool dry_run = false;
  bool check = false;         // as `dry_run`, and a project that would change is an error
  bool if_installed = false;  // leave out each pack that a project does not have
};

struct ExportResult {
  std::vector<bundle::Bundle> packs;
  install::ProjectPlans projects;
  std::vector<install::Update> updates;
};

[[nodiscard]] ExportResult export_packs(const ExportRequest& request, Diagnostics& diagnostics);

}  // namespace ccgs::commands
