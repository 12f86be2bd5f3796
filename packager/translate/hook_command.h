#pragma once

#include <string>

#include "model/pack.h"
#include "translate/vocabulary.h"

namespace ccgs::translate {

/// Whether a project's hook scripts must run from a copy in the project, also in the plugin layout.
[[nodiscard]] bool hooks_need_project(const model::Pack& pack);

/// A Claude hook's shell command, with its paths leading to the installed scripts.
[[nodiscard]] std::string installed_command(const std::string& command, const Vocabulary& vocabulary);

}  // namespace ccgs::translate
