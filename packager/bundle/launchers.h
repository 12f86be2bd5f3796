#pragma once

#include <optional>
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

/// The launcher for the studio kit's scripts and server, in the runner's folder.
inline constexpr std::string_view kStudioLauncher = "studio.sh";

/// What stands for one of the kit's scripts in any pack and layout. Empty if `source` is no such script.
[[nodiscard]] std::optional<std::string> studio_script(std::string_view source);
/// The script that starts the kit's server, and leaves it in the session's folder.
[[nodiscard]] std::string studio_server_script(const std::string& pack, Layout layout);

}  // namespace ccgs::bundle
