#pragma once

#include <optional>
#include <string>
#include <vector>

#include "equiv/facts.h"
#include "source/source_settings.h"

namespace ccgs::commands {

struct BuiltFolders {
  os::Path plugin;
  os::Path loose;
};

struct EquivRequest {
  std::string source;
  source::SourceOptions options;
  std::optional<BuiltFolders> built;  // in place of the source
  bool live = false;
};

struct ComparedPack {
  std::string name;
  std::vector<equiv::AreaComparison> rows;
  std::size_t failed_runs = 0;
};

/// Each difference and each failed hook run is also an error.
[[nodiscard]] std::vector<ComparedPack> compare_layouts(const EquivRequest& request, Diagnostics& diagnostics);

}  // namespace ccgs::commands
