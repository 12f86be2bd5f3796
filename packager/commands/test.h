#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundle/layout.h"
#include "source/source_settings.h"

namespace ccgs::commands {

/// One scenario in one layout.
struct TestRun {
  std::string pack;
  std::string name;
  std::string description;
  std::string file;
  bundle::Layout layout = bundle::Layout::loose;
  std::optional<Diagnostic> failure;
};

/// Runs the scenarios that have one of `filters` in their name, or all; but nothing if the source or any scenario has
/// an error. Each failure is also added to `diagnostics`.
[[nodiscard]] std::vector<TestRun> test_packs(const std::string& argument, const source::SourceOptions& options,
                                              const Strings& filters, Diagnostics& diagnostics);

}  // namespace ccgs::commands
