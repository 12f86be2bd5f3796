#pragma once

#include "claude/reading.h"

/// `claudeMdExcludes`, by which Claude Code loads neither a CLAUDE.md, a rule nor an import.
namespace ccgs::claude {

void read_instruction_excludes(Reading& reading, const CheckedField& setting);

[[nodiscard]] bool is_excluded_instruction(Reading& reading, const RelPath& file);

}  // namespace ccgs::claude
