#pragma once

#include "os/process.h"
#include "runner/hook_run.h"

namespace ccgs::runner {

/// How to start the source's command: in the project's root, with the variables that Claude Code would give it.
[[nodiscard]] os::ProcessSpec hook_process(const HookRun& run, const bundle::HookTable& table);

}  // namespace ccgs::runner
