#pragma once

#include <cstddef>
#include <string>
#include <vector>
#include "install/project_change.h"

namespace ccgs::install {

struct UninstallRequest {
  std::optional<std::string> pack;  // absent for a project's only one
  std::vector<os::Path> projects;
  bool dry_run = false;
};

/// Stages the change of each project, unless it is a dry run.
[[nodiscard]] std::vector<ProjectChange> plan_uninstall(const UninstallRequest& request, Diagnostics& diagnostics);
[[nodiscard]] ProjectPlans uninstall(const UninstallRequest& request, Diagnostics& diagnostics);

/// The Plan that would take every pack out, whose steps say how each installed file was found. Only reads.
[[nodiscard]] ProjectPlan inspect(const os::Path& project, Diagnostics& diagnostics);

/// What has become of installed files, from the Plan that `inspect` gives.
/// The steps of the pack's files that were edited or are missing.
[[nodiscard]] std::vector<plan::Step> changed_files(const ProjectPlan& project, const std::string& pack);
/// How many of those the packs own; a seed is the project's to change.
[[nodiscard]] std::size_t count_drift(const ProjectPlan& project);

}  // namespace ccgs::install
