#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundle/layout.h"
#include "source/source_settings.h"

namespace ccgs::commands {

struct TestRequest {
  std::string source;
  source::SourceOptions options;
  Strings filters;  // parts of names; empty for all scenarios
};

/// One scenario in one layout.
struct TestRun {
  std::string pack;
  std::string name;
  std::string description;
  std::string file;
  bundle::Layout layout = bundle::Layout::loose;
  std::optional<Diagnostic> failure;
};

/// Runs nothing if the source or any scenario has an error. Each failure is also added to `diagnostics`.
[[nodiscard]] std::vector<TestRun> test_packs(const TestRequest& request, Diagnostics& diagnostics);

}  // namespace ccgs::commands
