#pragma once

#include "cli/command.h"
#include "commands/translation_diff.h"

namespace ccgs::cli {

/// Adds the result of `diff SOURCE`, and its lines: a unified diff, then a summary.
void describe_translation(const commands::TranslationResult& result, Outcome& outcome);

}  // namespace ccgs::cli
