#pragma once

#include "install/uninstall.h"

namespace ccgs::commands {

struct PluginRemoval {
  std::string id;    // empty if no pack was named and none is installed
  Strings commands;  // for Codex
  install::ProjectPlans projects;
  Strings remaining;  // other projects that still have the pack's files
  Strings kept;       // the ids of the copies that stay
  bool changed = false;
};

/// Undoes `install_packs`, all or nothing. With no project named, it takes the current one if that uses the plugin.
/// Throws a `Failure` only before it has changed anything.
[[nodiscard]] PluginRemoval uninstall_plugin(install::UninstallRequest request, Diagnostics& diagnostics);

/// Follows an uninstall or an export: takes the projects that gave up a plugin off the list of installs, and removes
/// the copies that they leave unused. Returns the commands for Codex. The projects are done, so a failure only warns.
[[nodiscard]] Strings release_plugins(const install::ProjectPlans& plans, bool dry_run, Diagnostics& diagnostics);

}  // namespace ccgs::commands
