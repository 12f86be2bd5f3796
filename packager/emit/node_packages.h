#pragma once

#include "emit/emission.h"

/// Node asks the nearest package.json what kind of module a script is. A script that leaves its own behind gets one
/// that says the same, so that the project's has no say.
namespace ccgs::emit {

void add_node_package(Emission& emission, const model::Skill& skill);
/// For the scripts among the documents.
void add_node_packages(Emission& emission);

/// Whether an ES module lies in a folder that packs share, where Node must tell its kind by its syntax, and says so.
[[nodiscard]] bool leaves_node_guessing(const Emission& emission);

}  // namespace ccgs::emit
