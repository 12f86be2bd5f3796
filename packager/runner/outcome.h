#pragma once

#include "os/process.h"
#include "runner/hook_run.h"

namespace ccgs::runner {

/// Runs the hook's command once on `payload`, and adds to the reply what its exit status and its output mean in Claude
/// Code. Says whether it approved a permission request.
bool run_once(HookRun& run, os::ProcessSpec spec, const Json& payload);

}  // namespace ccgs::runner
