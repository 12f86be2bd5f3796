#include "install/plugin_run.h"

#include <algorithm>

namespace ccgs::install {

ProjectPlans finish_together(const std::function<void()>& steps, PluginStore& store, CodexChange& codex,
                             std::vector<ProjectChange>& projects, bool writes, Diagnostics& diagnostics) {
  if (!writes || diagnostics.has_errors()) {
    return finish(projects, false, diagnostics);
  }
  diagnostics.attempt([&] {
    steps();
    std::ranges::for_each(projects, &ProjectChange::allow_undo);
  });
  ProjectPlans plans = finish(projects, true, diagnostics);
  if (!diagnostics.has_errors()) {
    return plans;
  }
  Diagnostics left;
  while (plans.committed > 0 && left.attempt([&] { projects[plans.committed - 1].undo(); })) {
    --plans.committed;
  }
  left.attempt([&] { store.undo(); });
  codex.undo(left);
  for (const Diagnostic& problem : left.all()) {
    diagnostics.error({.code = "not-undone",
                       .place = problem.place,
                       .message = "an earlier step could not be taken back: " + problem.message,
                       .hint = "mend the cause and run the command again, which finishes the change"});
  }
  return plans;
}

}  // namespace ccgs::install
