#pragma once

#include "bundle/bundle.h"
#include "codex/scripted_model.h"

namespace ccgs::equiv {

/// Everyday calls, some that guards commonly refuse, and some that meet the pack's own rules and roles. None reaches
/// outside the scratch project.
[[nodiscard]] std::vector<codex::ModelCall> live_script(const bundle::Bundle& loose);

/// The skill to call in the first prompt, so that its own hooks and limits hold. Empty if none has any.
[[nodiscard]] std::string skill_to_call(const bundle::Bundle& loose);

}  // namespace ccgs::equiv
