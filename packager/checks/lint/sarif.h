#pragma once

#include <string>
#include <vector>

#include "util/diagnostic.h"

namespace ccgs::lint {

struct SarifResult {
  Diagnostic diagnostic;
  Place location;  // a file, from the top of the repository; code scanning refuses a result without one
};

/// One SARIF 2.1.0 run, with a rule for each code that occurs.
[[nodiscard]] std::string sarif_text(const std::vector<SarifResult>& results, const std::string& tool_version);

}  // namespace ccgs::lint
