#pragma once

#include "equiv/facts.h"
#include "equiv/trial.h"

namespace ccgs::equiv {

struct TrialFacts {
  Facts facts;
  Items failed_runs;  // what each hook run that failed reported
  Strings warnings;   // Codex's
};

/// What Codex loaded and what the hooks did, without the scratch paths, times and ids that no two runs share.
[[nodiscard]] TrialFacts trial_facts(const Trial& trial, const Outputs& outputs, bundle::Layout layout);

}  // namespace ccgs::equiv
