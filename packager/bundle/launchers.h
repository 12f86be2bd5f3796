#pragma once

#include <string>

#include "bundle/hook_call.h"

/// The few lines of shell that find a pack's runner and start it. They do nothing else.
namespace ccgs::bundle {

/// The start of a hook's `command`, for any POSIX shell. The arguments follow it.
[[nodiscard]] std::string posix_launcher(const HookCall& call, Layout layout);
/// A hook's whole `commandWindows`, for PowerShell 5.1 or later.
[[nodiscard]] std::string windows_command(const HookCall& call, Layout layout);

/// A script that gives the runner `verb`, the script's own folder and its arguments. `runner` leads from that folder to
/// the runner's.
[[nodiscard]] std::string launcher_script(const HookCall& call, const char* verb, const std::string& runner);

}  // namespace ccgs::bundle
