#pragma once

#include <optional>
#include <string>

#include "source/source_settings.h"

namespace ccgs::commands {

struct LintRequest {
  std::string source;
  source::SourceOptions options;
  bool strict = false;
  std::optional<os::Path> sarif;
  std::string tool_version;
};

/// Adds every finding, by file and line, and returns the names of the packs. An error stops no other check.
[[nodiscard]] Strings lint_source(const LintRequest& request, Diagnostics& diagnostics);

}  // namespace ccgs::commands
