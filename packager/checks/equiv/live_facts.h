#pragma once

#include "equiv/facts.h"
#include "os/disk.h"

namespace ccgs::equiv {

struct LiveFacts {
  Facts facts;
  Items failed_runs;  // what each hook run that failed reported
  Strings warnings;   // Codex's
};

/// Installs one layout in a scratch home, approves its hooks and plays a session. Gives what Codex loaded and what the
/// hooks did, without the scratch paths, times and ids that no two runs share. Throws a `Failure`.
[[nodiscard]] LiveFacts live_facts(const Outputs& outputs, bundle::Layout layout);

}  // namespace ccgs::equiv
