#pragma once

#include <string>

#include "emit/emission.h"

/// The skill by which a plugin puts its project files in place without ccgs-pack.
namespace ccgs::emit {

/// Its name, which no skill of the pack has. Empty where the pack needs no set-up.
[[nodiscard]] std::string setup_skill(const Emission& emission);

/// The paragraph that opens a skill which needs the project files. Empty where there is no set-up.
[[nodiscard]] std::string setup_reminder(const Emission& emission);

/// Runs once the project files are complete.
void emit_setup(Emission& emission);

}  // namespace ccgs::emit
