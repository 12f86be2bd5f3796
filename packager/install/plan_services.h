#pragma once

#include "os/disk.h"
#include "plan/plan.h"

namespace ccgs::install {

/// `git merge-file`, and the backups and files of `project`.
[[nodiscard]] plan::PlanServices plan_services(const os::Path& project);

/// A folder for this run's backups that `project` does not have yet.
[[nodiscard]] RelPath new_backup_folder(const os::Path& project);

}  // namespace ccgs::install
