#pragma once

#include <string>
#include <utility>

#include "doctor/project_facts.h"

/// Each check adds what is wrong to `problems`, or throws a `Failure`. Its verdict is shown if nothing is.
namespace ccgs::doctor {

struct Verdict {
  std::string summary;
  bool applies = true;
};

[[nodiscard]] inline Verdict skipped(std::string why) { return {std::move(why), false}; }

// check_programs.cpp
Verdict check_codex(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_bash(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_jq(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_runner(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_git(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_windows(const ProjectFacts& facts, Diagnostics& problems);

// check_files.cpp
Verdict check_packs(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_drift(const ProjectFacts& facts, Diagnostics& problems);

// check_plugin.cpp
Verdict check_marketplace(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_cache(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_scope(const ProjectFacts& facts, Diagnostics& problems);

// check_config.cpp
Verdict check_trust(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_hooks(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_config(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_subfolders(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_models(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_sandbox(const ProjectFacts& facts, Diagnostics& problems);

// check_loading.cpp
Verdict check_skills(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_agents(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_prefix(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_instructions(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_cost(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_live_skills(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_live_servers(const ProjectFacts& facts, Diagnostics& problems);
Verdict check_live_warnings(const ProjectFacts& facts, Diagnostics& problems);

}  // namespace ccgs::doctor
