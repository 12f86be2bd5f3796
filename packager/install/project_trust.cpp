#include "install/project_trust.h"

#include <algorithm>

#include "codex/codex_config.h"

namespace ccgs::install {
namespace {

bool trusts(const codex::CodexConfig& config, const os::Path& project) {
  const auto level = [&](const os::Path& folder) { return config.value({"projects", folder.string(), "trust_level"}); };
  os::Path folder = (os::real_path(project) / "").parent_path();
  if (const Json own = level(folder); !own.is_null()) {
    return own == "trusted";
  }
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (os::status(folder / ".git").kind != os::Kind::missing) {
      return level(folder) == "trusted";
    }
  }
  return false;
}

}  // namespace

bool codex_trusts(const ProjectPlans& projects) {
  bool trusted = false;
  Diagnostics().attempt([&] {
    const codex::CodexConfig config;
    trusted = std::ranges::all_of(projects.all, [&](const ProjectPlan& plan) { return trusts(config, plan.project); });
  });
  return trusted;
}

}  // namespace ccgs::install
