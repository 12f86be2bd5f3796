#include "workflow/status.h"

#include <algorithm>
#include <iterator>

namespace ccgs::workflow {

std::vector<install::Step> changed_files(const ProjectPlan& project, const std::string& pack) {
  std::vector<install::Step> changed;
  std::ranges::copy_if(project.plan.steps, std::back_inserter(changed), [&](const install::Step& step) {
    return step.pack == pack &&
           (step.is_crlf_script || step.found == install::Found::edited || step.found == install::Found::absent);
  });
  return changed;
}

std::size_t count_drift(const ProjectPlan& project) {
  std::size_t count = 0;
  for (const auto& entry : project.before.packs) {
    for (const install::Step& step : changed_files(project, entry.first)) {
      count += step.mode == install::Mode::seed ? 0 : 1;
    }
  }
  return count;
}

}  // namespace ccgs::workflow
