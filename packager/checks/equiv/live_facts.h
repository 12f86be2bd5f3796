#pragma once

#include <vector>
#include "codex/scripted_model.h"
#include "equiv/facts.h"
#include "os/disk.h"

namespace ccgs::equiv {

/// What the real Codex said and did in one session with one layout.
struct LiveSession {
  os::Path root;    // of the scratch machine, which is gone
  os::Path plugin;  // where Codex had put it; empty in the loose layout
  std::vector<codex::ModelCall> calls;
  Json servers;  // from `codex mcp list`
  Json skills;   // from `skills/list`
  Json hooks;    // from `hooks/list`
  std::string thread;
  std::vector<Json> notices;
  std::vector<Json> hook_runs;
  codex::ScriptedModel::Requests requests;
  FileTree before;  // the project
  FileTree after;
};

/// Installs one layout in a scratch home, approves its hooks and plays a session. Throws a `Failure`.
[[nodiscard]] LiveSession run_live_session(const Outputs& outputs, bundle::Layout layout);

struct LiveFacts {
  Facts facts;
  Items failed_runs;  // what each hook run that failed reported
  Strings warnings;   // Codex's
};

/// What Codex loaded and what the hooks did, without the scratch paths, times and ids that no two runs share.
[[nodiscard]] LiveFacts live_facts(const LiveSession& trial, const Outputs& outputs, bundle::Layout layout);

}  // namespace ccgs::equiv
