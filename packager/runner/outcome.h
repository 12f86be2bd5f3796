#pragma once

#include "os/process.h"
#include "runner/hook_run.h"

namespace ccgs::runner {

enum class RunVerdict { none, approves, failed };  // what it approves is a permission request

/// Runs the hook's command once on `payload`, and adds to the reply what its exit status and its output mean in Claude
/// Code.
RunVerdict run_once(HookRun& run, os::ProcessSpec spec, const Json& payload);

}  // namespace ccgs::runner
