#pragma once

#include <string>
#include <utility>

#include "doctor/subject.h"

/// Each check adds what is wrong to `problems`, or throws a `Failure`. Its verdict is shown if nothing is.
namespace ccgs::doctor {

struct Verdict {
  std::string summary;
  bool applies = true;
};

[[nodiscard]] inline Verdict skipped(std::string why) { return {std::move(why), false}; }

// check_programs.cpp
Verdict check_codex(const Subject& subject, Diagnostics& problems);
Verdict check_bash(const Subject& subject, Diagnostics& problems);
Verdict check_jq(const Subject& subject, Diagnostics& problems);
Verdict check_git(const Subject& subject, Diagnostics& problems);
Verdict check_windows(const Subject& subject, Diagnostics& problems);

// check_files.cpp
Verdict check_packs(const Subject& subject, Diagnostics& problems);
Verdict check_drift(const Subject& subject, Diagnostics& problems);

// check_plugin.cpp
Verdict check_marketplace(const Subject& subject, Diagnostics& problems);
Verdict check_cache(const Subject& subject, Diagnostics& problems);
Verdict check_scope(const Subject& subject, Diagnostics& problems);

// check_approval.cpp
Verdict check_trust(const Subject& subject, Diagnostics& problems);
Verdict check_hooks(const Subject& subject, Diagnostics& problems);

// check_config.cpp
Verdict check_config(const Subject& subject, Diagnostics& problems);
Verdict check_subfolders(const Subject& subject, Diagnostics& problems);
Verdict check_models(const Subject& subject, Diagnostics& problems);
Verdict check_sandbox(const Subject& subject, Diagnostics& problems);

// check_names.cpp
Verdict check_skills(const Subject& subject, Diagnostics& problems);
Verdict check_agents(const Subject& subject, Diagnostics& problems);
Verdict check_prefix(const Subject& subject, Diagnostics& problems);
Verdict check_instructions(const Subject& subject, Diagnostics& problems);

// check_live.cpp
Verdict check_live_skills(const Subject& subject, Diagnostics& problems);
Verdict check_live_servers(const Subject& subject, Diagnostics& problems);
Verdict check_live_warnings(const Subject& subject, Diagnostics& problems);

}  // namespace ccgs::doctor
