#pragma once

#include "base/disk.h"
#include "install/plan.h"

namespace ccgs::workflow {

/// `git merge-file`, and the backups and files of `project`.
[[nodiscard]] install::PlanServices plan_services(const os::Path& project);

/// A folder for this run's backups that `project` does not have yet.
[[nodiscard]] RelPath new_backup_folder(const os::Path& project);

}  // namespace ccgs::workflow
