#pragma once

#include "os/process.h"
#include "runner/hook_run.h"

namespace ccgs::runner {

/// How to start the source's command: in the project's root, with the variables that Claude Code would give it.
/// Nothing if it needs bash and there is none; the user is then told, once in a session.
[[nodiscard]] std::optional<os::ProcessSpec> hook_process(HookRun& run, const bundle::HookTable& table);

}  // namespace ccgs::runner
