#pragma once

#include "workflow/codex_change.h"
#include "workflow/plugin_store.h"
#include "workflow/project_change.h"

/// What installing and removing a plugin share.
namespace ccgs::workflow {

/// Runs `steps`, which change the store and Codex, and then commits the projects. If anything fails, all is undone.
[[nodiscard]] ProjectPlans finish_together(const std::function<void()>& steps, PluginStore& store, CodexChange& codex,
                                           std::vector<ProjectChange>& projects, bool writes, Diagnostics& diagnostics);

}  // namespace ccgs::workflow
