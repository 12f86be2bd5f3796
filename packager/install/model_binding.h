#pragma once

#include <functional>
#include <vector>

#include "bundle/agent_models.h"
#include "install/wanted.h"
#include "os/process.h"

/// A project's `.codex/models.toml` at work. What reads that file throws a `Failure` if it is wrong.
namespace ccgs::install {

/// Gives each role file in `wanted` the project's model and effort.
void bind_models(plan::WantedPack& wanted, const bundle::Descriptor& descriptor, const os::Path& project);

/// Warns of models and efforts that Codex lacks. `list_models` runs `codex debug models`, only if a model is bound.
void check_choices(const os::Path& project, std::vector<bundle::ModelChoice> choices,
                   const std::function<os::ProcessResult()>& list_models, Diagnostics& diagnostics);

/// Warns of agents that no pack has, and of models and efforts that Codex lacks. Runs Codex only if a model is bound.
void check_models(const os::Path& project, const std::vector<bundle::Bundle>& packs,
                  const bundle::InstallManifest& installed, Diagnostics& diagnostics);

}  // namespace ccgs::install
