#pragma once

#include "install/codex_change.h"
#include "install/plugin_store.h"
#include "install/project_change.h"

/// What installing and removing a plugin share.
namespace ccgs::install {

/// Runs `steps`, which change the store and Codex, and then commits the projects. If anything fails, all is undone.
[[nodiscard]] ProjectPlans finish_together(const std::function<void()>& steps, PluginStore& store, CodexChange& codex,
                                           std::vector<ProjectChange>& projects, bool writes, Diagnostics& diagnostics);

}  // namespace ccgs::install
