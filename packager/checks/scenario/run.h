#pragma once

#include <optional>

#include "scenario/workspace.h"

namespace ccgs::scenario {

/// Runs it in a scratch folder, up to its first failure, which it returns as a `scenario-failed`.
[[nodiscard]] std::optional<Diagnostic> run_scenario(const Scenario& scenario, const bundle::Bundle& pack);

}  // namespace ccgs::scenario
