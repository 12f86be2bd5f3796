#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "codex/session_match.h"
#include "install/project_change.h"

namespace ccgs::commands {

struct RunningSession {
  codex::Session found;
  std::string project;  // a short name for people
  std::chrono::seconds age{};
  std::string state;  // working, idle, stopped or unknown
  bool needs_restart = false;
};

struct SessionList {
  os::Path home;
  std::vector<RunningSession> sessions;
  std::size_t elsewhere = 0;  // processes with another Codex home
};

/// Throws a `Failure` (no-process-list, no-home).
[[nodiscard]] SessionList list_sessions();

/// A line for each Codex that runs in a project which `plans` changed, or uses one of the `renewed` plugin ids from our
/// Codex home. It never fails: the change is made, whatever can be learnt here.
[[nodiscard]] Strings restart_notices(const install::ProjectPlans& plans, const Strings& renewed = {});

}  // namespace ccgs::commands
