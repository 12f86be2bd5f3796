#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "install/project_change.h"

/// What has become of installed files, from the Plan that `inspect` gives.
namespace ccgs::install {

/// The steps of the pack's files that were edited or are missing.
[[nodiscard]] std::vector<plan::Step> changed_files(const ProjectPlan& project, const std::string& pack);
/// How many of those the packs own; a seed is the project's to change.
[[nodiscard]] std::size_t count_drift(const ProjectPlan& project);

}  // namespace ccgs::install
