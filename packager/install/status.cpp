#include "install/status.h"

#include <algorithm>
#include <iterator>

namespace ccgs::install {

std::vector<plan::Step> changed_files(const ProjectPlan& project, const std::string& pack) {
  std::vector<plan::Step> changed;
  std::ranges::copy_if(project.plan.steps, std::back_inserter(changed), [&](const plan::Step& step) {
    return step.pack == pack &&
           (step.is_crlf_script || step.found == plan::Found::edited || step.found == plan::Found::absent);
  });
  return changed;
}

std::size_t count_drift(const ProjectPlan& project) {
  std::size_t count = 0;
  for (const auto& entry : project.before.packs) {
    for (const plan::Step& step : changed_files(project, entry.first)) {
      count += step.mode == bundle::Mode::seed ? 0 : 1;
    }
  }
  return count;
}

}  // namespace ccgs::install
