#pragma once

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

}  // namespace ccgs::install
